//! Reads, writes and queries of images.

use clforge_catalog::Mangling;
use clforge_catalog::image::{ChannelOrder, ChannelType, Shape};
use rspirv::spirv::{ImageOperands, Op};

use super::builtins::Sign::Either;
use super::builtins::find;
use super::emit::list;
use super::types::INT;
use super::{Operation, Outcome, Reader, Translated, Ty, Value};

/// The optional operands of an access.
struct Options<'m> {
    mask: ImageOperands,
    /// The level of detail unless it is 0, the two gradients, or the sample. OpenCL C passes each after the coordinates.
    ids: &'m [u32],
}

fn shape_of(image: &Value) -> Outcome<Shape> {
    if let Ty::Image(shape, _) = image.ty {
        Ok(shape)
    } else {
        Err(format!("{} is no image", image.ty))
    }
}

impl Reader<'_> {
    pub(super) fn constant_sampler(
        &mut self,
        addressing: u32,
        normalized: u32,
        filter: u32,
    ) -> Value {
        let bits = normalized & 1 | (addressing & 7) << 1 | 0x10 << (filter & 1);
        self.unmangled(&Ty::Sampler, "__translate_sampler_initializer", &INT.value(bits))
    }

    pub(super) fn image(
        &mut self,
        &Operation { op, id, ref ty, operands }: &Operation,
    ) -> Translated {
        use Op::*;
        Ok(Some(match (op, operands) {
            (SampledImage, &[image, sampler]) => {
                let sampler = self.value(sampler)?;
                self.body.samplers.insert(id, sampler);
                self.value(image)?
            }
            (Image, &[sampled]) => self.value(sampled)?,
            (ImageSampleExplicitLod, &[sampled, at, ref rest @ ..]) => {
                let sampler = self.body.samplers.get(&sampled).cloned();
                let sampler =
                    sampler.ok_or("the sampled image is not the result of an OpSampledImage")?;
                self.read_image(ty, sampled, Some(sampler), at, rest)?
            }
            (ImageRead, &[image, at, ref rest @ ..]) => {
                self.read_image(ty, image, None, at, rest)?
            }
            (ImageWrite, &[image, at, color, ref rest @ ..]) => {
                let (options, color) = (self.options(rest), self.value(color)?);
                let mut arguments = self.place(image, None, at, &options)?;
                let lanes = if shape_of(&arguments[0])?.is_depth() { 1 } else { 4 };
                arguments.push(self.with_lanes(&color, lanes));
                self.access("write", &color.ty, &options, &arguments)?
            }
            (ImageQuerySize | ImageQuerySizeLod, &[image, ref level @ ..]) => {
                self.image_size(ty, image, level)?
            }
            (
                ImageQueryFormat | ImageQueryOrder | ImageQueryLevels | ImageQuerySamples,
                &[image],
            ) => {
                // SPIR-V numbers the formats and the orders from 0, in OpenCL's order.
                let (name, first) = match op {
                    ImageQueryFormat => {
                        ("get_image_channel_data_type", ChannelType::SnormInt8 as u32)
                    }
                    ImageQueryOrder => ("get_image_channel_order", ChannelOrder::R as u32),
                    ImageQueryLevels => ("get_image_num_mip_levels", 0),
                    _ => ("get_image_num_samples", 0),
                };
                let image = self.value(image)?;
                let answer = self.builtin(name, Either, &[image])?;
                let answer = self.binary("sub", &answer, &INT.value(first));
                self.resize(&answer, ty.bits(), false)
            }
            _ => return Ok(None),
        }))
    }

    fn options<'m>(&self, operands: &'m [u32]) -> Options<'m> {
        let (&mask, ids) = operands.split_first().unwrap_or((&0, &[]));
        let mask = ImageOperands::from_bits_retain(mask);
        let is_base_level = mask.contains(ImageOperands::LOD)
            && ids.first().and_then(|&id| self.index.number(id)) == Some(0);
        Options { mask, ids: &ids[usize::from(is_base_level)..] }
    }

    /// Drops lanes of a value, or adds zeros.
    fn with_lanes(&mut self, value: &Value, lanes: u32) -> Value {
        if value.ty.lanes() == lanes {
            return value.clone();
        }
        let all = self.lanes(value);
        self.vector(&value.ty.element().by(lanes), &all)
    }

    /// The arguments of a builtin that say which pixel it accesses.
    fn place(
        &mut self,
        image: u32,
        sampler: Option<Value>,
        at: u32,
        options: &Options,
    ) -> Outcome<Vec<Value>> {
        let (image, at) = (self.value(image)?, self.value(at)?);
        let shape = shape_of(&image)?;
        let lanes = |count: usize| count.next_power_of_two() as u32;
        let at = if at.ty.is_float() { at } else { self.resize(&at, 32, true) };
        let at = self.with_lanes(&at, lanes(shape.dimensions() + usize::from(shape.is_array())));
        let mut more = self.values(options.ids)?;
        if options.mask.contains(ImageOperands::GRAD) {
            more = more
                .iter()
                .map(|gradient| self.with_lanes(gradient, lanes(shape.dimensions())))
                .collect();
        }
        Ok([image].into_iter().chain(sampler).chain([at]).chain(more).collect())
    }

    fn read_image(
        &mut self,
        ty: &Ty,
        image: u32,
        sampler: Option<Value>,
        at: u32,
        rest: &[u32],
    ) -> Outcome<Value> {
        let options = self.options(rest);
        let arguments = self.place(image, sampler, at, &options)?;
        let color = self.access("read", ty, &options, &arguments)?;
        Ok(self.with_lanes(&color, ty.lanes()))
    }

    /// Calls `read_image` or `write_image` for a colour of this type.
    fn access(
        &mut self,
        verb: &str,
        color: &Ty,
        options: &Options,
        arguments: &[Value],
    ) -> Outcome<Value> {
        let suffix = match color.element() {
            Ty::Float(16) => "h",
            Ty::Float(_) => "f",
            _ if options.mask.contains(ImageOperands::SIGN_EXTEND) => "i",
            _ if options.mask.contains(ImageOperands::ZERO_EXTEND) => "ui",
            _ => return self.access_integers(verb, arguments),
        };
        self.builtin(&format!("{verb}_image{suffix}"), Either, arguments)
    }

    /// Without an operand for the sign, the image's own channel type decides. A helper function branches on that.
    fn access_integers(&mut self, verb: &str, arguments: &[Value]) -> Outcome<Value> {
        let overload = |suffix| find(&format!("{verb}_image{suffix}"), arguments, |_| true);
        let (signed, unsigned) = (overload("i")?, overload("ui")?);
        let query = find("get_image_channel_data_type", &arguments[..1], |_| true)?;
        let (symbol, ty) =
            (format!("either_sign.{}", signed.symbol(Mangling::Spir)), Ty::from(signed.result));
        let parameters = Vec::from_iter(
            arguments.iter().enumerate().map(|(at, it)| it.ty.value(format!("%p{at}"))),
        );
        let mut branch = |overload, label| match (self.call_text(overload, &parameters), &ty) {
            (call, Ty::Void) => format!("{label}:\n  {call}\n  ret void"),
            (call, _) => format!("{label}:\n  %{label}.color = {call}\n  ret {ty} %{label}.color"),
        };
        let branches = [branch(signed, "signed"), branch(unsigned, "unsigned")].join("\n");
        let definition = format!(
            "define internal spir_func {ty} @{symbol}({}) alwaysinline convergent nounwind {{\n  %type = {}\n  \
             %is_signed = icmp ult i32 %type, {}\n  br i1 %is_signed, label %signed, label %unsigned\n{branches}\n}}",
            list(&parameters),
            self.call_text(query, &parameters[..1]),
            ChannelType::UnsignedInt8 as u32,
        );
        let result =
            self.emit(&ty, format_args!("call spir_func {ty} @{symbol}({})", list(arguments)));
        self.helpers.insert(symbol, definition);
        Ok(result)
    }

    fn image_size(&mut self, ty: &Ty, image: u32, level: &[u32]) -> Outcome<Value> {
        let image = self.value(image)?;
        let (shape, level) = (shape_of(&image)?, self.values(level)?.pop());
        let names = ["width", "height", "depth"].into_iter().take(shape.dimensions());
        let mut lanes = Vec::new();
        for name in names.chain(shape.is_array().then_some("array_size")) {
            let size =
                self.builtin(&format!("get_image_{name}"), Either, std::slice::from_ref(&image))?;
            let mut size = self.resize(&size, ty.bits(), false);
            if let Some(level) = level.as_ref().filter(|_| name != "array_size") {
                let level = self.resize(level, ty.bits(), false);
                let halved = self.binary("lshr", &size, &level);
                size = self.intrinsic("umax", &size.ty, &[&halved, &size.ty.value(1)]);
            }
            lanes.push(size);
        }
        Ok(self.vector(ty, &lanes))
    }
}
