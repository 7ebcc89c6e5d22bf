//! A replay kernel: one step of a kernel as a kernel of its own, so that any device can say what it makes of given
//! operands.

use clforge_catalog::image::{Addressing, Filter, Layout, Sampler, Shape};
use clforge_catalog::{Catalog, Family, Numeric, Overload, Scalar, Type, Width, abi};
use clforge_check::values::{pack, unpack};
use clforge_check::{self as check, Assessment, Claims, Operation};
use clforge_compiler::trace::{Site, Step};
use clforge_oracle::float::Format;
use clforge_oracle::image::Image;
use clforge_runtime::{Argument, Launch, NdRange};
use clforge_trace::Work;
use clforge_trace::faults::name_of;

pub(crate) const PRAGMA: &str =
    "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n";
/// The work-group size. It is fixed, as some drivers compile a kernel again for each size.
const GROUP_SIZE: usize = 64;
/// The number of pixels in a row of the image that receives replayed writes.
const ROW: usize = 1024;

/// The operation that a step performs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Builtin(&'static Overload),
    Cast(&'static Overload),
    Divide(Numeric),
    Contraction(Numeric),
}

impl Form {
    pub(crate) fn of(step: &Step) -> Option<Self> {
        Some(match *step {
            Step::Builtin(ref symbol) => Self::Builtin(Catalog::get().by_spir_name(symbol)?),
            Step::Cast(ref symbol) => Self::Cast(Catalog::get().by_spir_name(symbol)?),
            Step::Divide(scalar, lanes) => Self::Divide(scalar.by(Width::of(lanes)?)),
            Step::Contraction(scalar, lanes) => Self::Contraction(scalar.by(Width::of(lanes)?)),
            _ => return None,
        })
    }

    fn parameters(self) -> Vec<Type> {
        match self {
            Self::Builtin(overload) | Self::Cast(overload) => overload.parameters.clone(),
            Self::Divide(ty) => vec![ty.into(); 2],
            Self::Contraction(ty) => vec![ty.into(); 3],
        }
    }

    /// The types of the operation's scalar and vector operands.
    pub(crate) fn operands(self) -> Vec<Numeric> {
        self.parameters().into_iter().filter_map(Type::numeric).collect()
    }

    pub(crate) fn writes_a_pixel(self) -> bool {
        matches!(self, Self::Builtin(overload) if overload.result == Type::Void)
    }

    /// Whether each lane of a result comes from that lane of the operands.
    pub(crate) fn is_lanewise(self) -> bool {
        let Self::Builtin(overload) = self else { return true };
        !matches!(overload.family, Family::Geometric | Family::Shuffle | Family::Image)
            && overload.result.numeric().is_some_and(|ty| ty.width == overload.width())
    }

    pub(crate) fn name(self) -> String {
        match self {
            Self::Builtin(overload) => overload.to_string(),
            Self::Cast(overload) => {
                format!("a cast of {} to {}", overload.parameters[0], overload.result)
            }
            Self::Divide(ty) => format!("the division of {ty}"),
            Self::Contraction(ty) => format!("the contraction of a * b + c in {ty}"),
        }
    }
}

/// A step of the user's kernel, with everything that is the same for all its calls.
#[derive(Clone, Debug)]
pub(crate) struct ReplayKernel<'a> {
    pub(crate) form: Form,
    /// For each scalar or vector operand, its lanes if it is a compile-time constant, for which a compiler may generate
    /// different code.
    pub(crate) constants: Vec<Option<Vec<u64>>>,
    pub(crate) image: Option<(Layout, &'a [u8])>,
    /// The sampler, and whether it is a constant in the program and not a kernel argument.
    pub(crate) sampler: Option<(Sampler, bool)>,
}

/// Takes a logged call's operands apart: the lanes of each scalar or vector, and the words of its image and sampler.
pub(crate) fn split(form: Form, mut words: &[u64]) -> (Vec<Vec<u64>>, Vec<u64>) {
    let (mut numbers, mut others) = (Vec::new(), Vec::new());
    for ty in form.parameters() {
        match ty {
            Type::Numeric(ty) => numbers.extend(words.split_off(..ty.width.lanes()).map(Vec::from)),
            Type::Image(..) | Type::Sampler => others.extend(words.split_off_first()),
            _ => {}
        }
    }
    (numbers, others)
}

fn literal(ty: Numeric, lanes: &[u64]) -> String {
    let (scalar, bits) = (ty.scalar, ty.scalar.unsigned());
    let lanes: Vec<_> =
        lanes.iter().map(|lane| format!("as_{scalar}(({bits}){lane:#x}UL)")).collect();
    format!("({ty})({})", lanes.join(", "))
}

impl<'a> ReplayKernel<'a> {
    /// Builds the replay kernel of a site, from the operand words of one of its calls.
    pub(crate) fn of(site: &Site, words: &[u64], work: &'a Work) -> Option<Self> {
        let form = Form::of(&site.step)?;
        let (numbers, others) = split(form, words);
        let known = form
            .parameters()
            .into_iter()
            .zip(&site.constants)
            .filter(|(ty, _)| ty.numeric().is_some());
        let constants =
            known.zip(numbers).map(|((_, known), lanes)| known.then_some(lanes)).collect();
        let image = |&index: &u64| match work.arguments.get(index as usize)? {
            Argument::Image { layout, pixels, .. } => Some((*layout, &pixels[..])),
            _ => None,
        };
        let sampler = |&bits: &u64| {
            let given = work.arguments.iter().filter_map(|each| {
                if let Argument::Sampler(sampler) = each { Some((*sampler, false)) } else { None }
            });
            given
                .chain(Sampler::all().map(|sampler| (sampler, true)))
                .find(|(sampler, _)| sampler.bits() == bits)
        };
        let (image, sampler) = (others.first().map(image), others.get(1).map(sampler));
        if matches!(image, Some(None)) || matches!(sampler, Some(None)) {
            return None;
        }
        Some(Self { form, constants, image: image.flatten(), sampler: sampler.flatten() })
    }

    /// The types of the return value and of the value stored through a pointer. An image write has one result for each
    /// word of its pixel.
    pub(crate) fn results(&self) -> Vec<Numeric> {
        match (self.form, self.image) {
            (_, Some((Layout { format, .. }, _))) if self.form.writes_a_pixel() => {
                let storage = format.channel_type.storage();
                vec![storage.into(); format.size() / storage.size()]
            }
            (Form::Builtin(overload) | Form::Cast(overload), _) => {
                let stored = overload.parameters.iter().filter(|ty| matches!(ty, Type::Pointer(_)));
                [&overload.result].into_iter().chain(stored).filter_map(|ty| ty.element()).collect()
            }
            (Form::Divide(ty) | Form::Contraction(ty), _) => vec![ty],
        }
    }

    /// The type of each lane of the results.
    pub(crate) fn scalars(&self) -> Vec<Scalar> {
        self.results().iter().flat_map(|ty| vec![ty.scalar; ty.width.lanes()]).collect()
    }

    /// The lanes of a result, with every NaN replaced by the canonical one.
    pub(crate) fn canonical(&self, lanes: &[u64]) -> Vec<u64> {
        let one = |(scalar, &bits): (Scalar, &u64)| {
            if scalar.is_float() { Format::of(scalar).canonical(bits) } else { bits }
        };
        self.scalars().into_iter().zip(lanes).map(one).collect()
    }

    /// What the specification says of each lane of a result.
    pub(crate) fn assess(
        &self,
        operands: &[Vec<u64>],
        result: &[u64],
        claims: &Claims,
    ) -> Option<Vec<Assessment>> {
        let operation = match self.form {
            Form::Builtin(overload) | Form::Cast(overload) => Operation::Builtin(overload),
            Form::Divide(ty) => Operation::Divide(ty),
            Form::Contraction(ty) => Operation::Contraction(ty),
        };
        let sampler = self.sampler.map(|(sampler, _)| sampler);
        let image = self.image.as_ref().map(|(layout, bytes)| (Image { layout, bytes }, sampler));
        check::Call { operation, arguments: operands, image }
            .assess(&self.canonical(result), claims)
    }

    /// The index and the type of each operand that is read from a buffer. The replay kernel chooses the coordinates of
    /// an image write itself.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (usize, Numeric)> {
        let operands = self.form.operands();
        let first = if self.form.writes_a_pixel() { operands.len() - 1 } else { 0 };
        operands
            .into_iter()
            .enumerate()
            .skip(first)
            .filter(|&(index, _)| self.constants[index].is_none())
    }

    /// The layout of an image with room for `count` writes, if the step is an image write.
    pub(crate) fn sink(&self, count: usize) -> Option<Layout> {
        let (layout, _) = self.image.filter(|_| self.form.writes_a_pixel())?;
        let shape = if layout.shape.is_depth() { Shape::D2Depth } else { Shape::D2 };
        Some(clforge_launches::layout(
            shape,
            layout.format,
            [count.min(ROW) as u32, count.div_ceil(ROW) as u32, 1],
        ))
    }

    /// The OpenCL C source of the kernel. Its parameters are the results, the image, the sampler and the operands. With
    /// a `lane`, only that lane of the results is stored.
    pub(crate) fn kernel(&self, name: &str, lane: Option<usize>) -> String {
        let (types, results) = (self.form.operands(), self.results());
        let operand = |index: usize| match &self.constants[index] {
            Some(lanes) => literal(types[index], lanes),
            None => format!("x{index}[i]"),
        };
        let (mut parameters, mut lines) =
            (Vec::new(), vec!["size_t i = get_global_id(0);".to_owned()]);
        if let (Form::Builtin(overload), Some(sink)) = (self.form, self.sink(1)) {
            parameters.push(format!("write_only {}_t image", sink.shape.name()));
            lines.push(format!(
                "{}(image, (int2)(i % {ROW}, i / {ROW}), {});",
                overload.name,
                operand(types.len() - 1)
            ));
        } else {
            let outputs = match lane {
                Some(lane) => {
                    let (ty, lanes) =
                        (results[lane / results[0].width.lanes()], results[0].width.lanes());
                    let pick =
                        if lanes > 1 { format!(".s{:x}", lane % lanes) } else { String::new() };
                    vec![(ty.scalar.into(), format!("{}{pick}", ["value", "stored"][lane / lanes]))]
                }
                None => results
                    .iter()
                    .copied()
                    .zip(["value".into(), "stored".into()])
                    .collect::<Vec<(Numeric, String)>>(),
            };
            parameters.extend(
                outputs
                    .iter()
                    .enumerate()
                    .map(|(index, (ty, _))| format!("global {ty} *out{index}")),
            );
            parameters.extend(
                self.image.map(|(layout, _)| format!("read_only {}_t image", layout.shape.name())),
            );
            match self.sampler {
                Some((sampler, true)) => {
                    lines.push(format!("const sampler_t sampler = {};", sampler_literal(sampler)))
                }
                Some(_) => parameters.push("sampler_t sampler".into()),
                None => {}
            }
            lines.extend(results.get(1).map(|ty| format!("{ty} stored;")));
            lines.push(format!("{} value = {};", results[0], self.expression(operand)));
            lines.extend(
                outputs
                    .iter()
                    .enumerate()
                    .map(|(index, (_, value))| format!("out{index}[i] = {value};")),
            );
        }
        parameters
            .extend(self.variables().map(|(index, ty)| format!("global const {ty} *x{index}")));
        format!("kernel void {name}({}) {{\n  {}\n}}\n", parameters.join(", "), lines.join("\n  "))
    }

    fn expression(&self, operand: impl Fn(usize) -> String) -> String {
        let mut numbers = (0..).map(&operand);
        let mut argument = |ty: &Type| match ty {
            Type::Image(..) => "image".into(),
            Type::Sampler => "sampler".into(),
            Type::Pointer(_) => "&stored".into(),
            _ => numbers.next().unwrap_or_default(),
        };
        match self.form {
            Form::Cast(overload) if overload.width() == Width::One => {
                format!("({}){}", overload.result, operand(0))
            }
            Form::Builtin(overload) | Form::Cast(overload) => {
                format!(
                    "{}({})",
                    overload.name,
                    overload.parameters.iter().map(&mut argument).collect::<Vec<_>>().join(", ")
                )
            }
            Form::Divide(_) => format!("{} / {}", operand(0), operand(1)),
            Form::Contraction(_) => format!("{} * {} + {}", operand(0), operand(1), operand(2)),
        }
    }

    /// The launch that makes each of the `calls`, with the [`Self::kernel`] of this name.
    pub(crate) fn launch(&self, name: &str, calls: &[Vec<Vec<u64>>]) -> Launch {
        let count = calls.len().next_multiple_of(GROUP_SIZE);
        let mut arguments = match self.sink(count) {
            Some(layout) => {
                vec![Argument::Image { layout, pixels: vec![0; layout.size()], read_back: true }]
            }
            None => {
                let outputs =
                    self.results().into_iter().map(|ty| Argument::Output(count * ty.size()));
                let image = self.image.map(|(layout, pixels)| Argument::Image {
                    layout,
                    pixels: pixels.into(),
                    read_back: false,
                });
                let sampler = self
                    .sampler
                    .filter(|(_, is_constant)| !is_constant)
                    .map(|(sampler, _)| Argument::Sampler(sampler));
                outputs.chain(image).chain(sampler).collect()
            }
        };
        arguments.extend(self.variables().map(|(index, ty)| {
            let lanes: Vec<_> =
                calls.iter().cycle().take(count).flat_map(|call| &call[index]).copied().collect();
            Argument::Buffer {
                bytes: pack(ty, &lanes),
                alignment: abi::MAX_ALIGNMENT,
                read_back: false,
            }
        }));
        let range =
            NdRange { local: Some([GROUP_SIZE as u64, 1, 1]), ..NdRange::linear(count as u64) };
        Launch::new(name, range, arguments)
    }

    /// The lanes of each call's results, from the outputs of a [`Self::launch`].
    pub(crate) fn answers(&self, outputs: &[Vec<u8>], count: usize) -> Vec<Vec<u64>> {
        let results = self.results();
        let columns: Vec<_> = match self.form.writes_a_pixel() {
            true => vec![(unpack(results[0], &outputs[0]), results.len())],
            false => results
                .iter()
                .zip(outputs)
                .map(|(&ty, bytes)| (unpack(ty, bytes), ty.width.lanes()))
                .collect(),
        };
        (0..count)
            .map(|call| {
                columns
                    .iter()
                    .flat_map(|(column, lanes)| &column[call * lanes..][..*lanes])
                    .copied()
                    .collect()
            })
            .collect()
    }
}

fn sampler_literal(Sampler { normalized, addressing, filter, .. }: Sampler) -> String {
    let (addressing, filter) =
        (name_of(addressing, &Addressing::NAMED), name_of(filter, &Filter::NAMED));
    format!(
        "CLK_NORMALIZED_COORDS_{} | CLK_ADDRESS_{addressing} | CLK_FILTER_{filter}",
        if normalized { "TRUE" } else { "FALSE" }
    )
}
