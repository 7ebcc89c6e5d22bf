//! Tests the image builtins. A launch takes several images and several samplers, and each work-item makes a call for
//! each pair of them. So a few launches cover every format with every sampler.

mod answer;
mod batch;
mod draw;
mod signature;
mod single;
mod unit;

use clforge_catalog::image::{Access, Filter, PixelFormat, Sampler};
use clforge_catalog::{Overload, Scalar, Type};

use self::batch::Calls;
use self::draw::Draw;
use self::signature::{Operation, Role, Signature};
use crate::families::test::{Batch, Test};
use crate::inputs::DEFAULT_SAMPLES;
use crate::options::Check;
use crate::setting::Setting;

pub(super) use self::single::assess;

/// The number of batches that together use each format once. A sampled test with more batches would not share a program
/// with other builtins.
const BATCHES: usize = 8;

pub(super) struct Images {
    name: String,
    signature: Signature,
    formats: Vec<PixelFormat>,
    samplers: Vec<Sampler>,
    /// The numbers of images, of samplers and of work-items in a launch.
    counts: [usize; 3],
    batches: usize,
    seed: u64,
}

impl Images {
    pub(super) fn new(overload: &'static Overload, check: &Check) -> Option<Self> {
        let signature = Signature::of(overload)?;
        let is_query = matches!(signature.operation, Operation::Query(_));
        let color =
            if signature.value.scalar.is_float() { Scalar::Float } else { signature.value.scalar };
        let formats: Vec<_> = PixelFormat::all()
            .filter(|format| format.order.is_depth() == signature.shape.is_depth())
            .filter(|format| is_query || format.channel_type.color() == color)
            .collect();
        // Integer coordinates cannot be normalised, and only float colours at float coordinates are filtered.
        let is_whole = signature.has(Role::Index);
        let samplers: Vec<_> = Sampler::all()
            .filter(|sampler| signature.is_sampled && !(is_whole && sampler.normalized))
            .filter(|sampler| sampler.filter == Filter::Nearest || (!is_whole && color.is_float()))
            .collect();

        // Levels of detail and cube maps do not interact with formats and addressing modes. They get every combination
        // only in a check with more samples than the default.
        let adds_a_step =
            [Role::Lod, Role::Gradient, Role::Direction].iter().any(|&role| signature.has(role));
        let (images, used) = match formats.len().div_ceil(BATCHES) {
            _ if is_query => (1, 0),
            images if adds_a_step && check.samples <= DEFAULT_SAMPLES => (images.min(3), 4),
            images => (images, samplers.len()),
        };
        let (calls, pairs) = (check.samples.get() / 3, BATCHES * images * used.max(1));
        let items = if is_query { 1 } else { (calls / pairs).clamp(16, 1024) };
        let batches = match check.quick {
            true => 1,
            false if is_query => BATCHES,
            false => BATCHES * (calls / (pairs * items)).max(1),
        };
        // Overloads that differ only in their access qualifier get the same inputs.
        let without =
            |name: String, access: &Access| name.replace(&format!("{} ", access.name()), "");
        let name = Access::ALL.iter().fold(overload.to_string(), without);
        Some(Self {
            name,
            signature,
            formats,
            samplers,
            counts: [images, used, items],
            batches,
            seed: check.seed,
        })
    }
}

impl Test for Images {
    fn name(&self) -> String {
        self.name.clone()
    }

    /// OpenCL C cannot select an image or a sampler by a variable, so the kernel calls a helper function once for each.
    /// The builtin is called in one place. Each of its numeric operands takes a `uint4` of `in`.
    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        let ([images, samplers, _], image) = (self.counts, overload.parameters[0]);
        let list =
            |count: usize, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<String>();
        let (operands, value) = (&self.signature.operands, self.signature.value);
        let (slots, pairs) = (operands.len(), samplers.max(1));
        let buffers = format!("global {value} *out, global uint4 *in");
        let from = |call: &str| format!("out + {call}, in + {slots} * ({call})");
        let (declared, passed) = (
            list(samplers, &|s| format!(", sampler_t s{s}")),
            list(samplers, &|s| format!(", s{s}")),
        );
        let (one_declared, one_passed) =
            if samplers > 0 { (", sampler_t s", ", s") } else { ("", "") };

        let each = format!("void {builtin}_each({buffers}, {image} image{declared})");
        let once = format!("void {builtin}_once({buffers}, {image} image{one_declared})");
        let parameters = list(images, &|i| format!(", {image} image{i}"));
        let on_images = list(images, &|i| {
            format!(
                "{builtin}_each({}, image{i}{passed});",
                from(&format!("first + {}", i * pairs))
            )
        });
        let with_samplers = list(pairs, &|s| {
            let sampler = if samplers > 0 { format!(", s{s}") } else { String::new() };
            format!("{builtin}_once({}, image{sampler});", from(&s.to_string()))
        });
        let numbers = list(slots, &|n| format!(", *(global {} *)(in + {n})", operands[n].1));
        let sink = if overload.result == Type::Void { "" } else { "*out = " };
        let apart = |calls: usize| if calls > 1 { "__attribute__((noinline))" } else { "" };
        format!(
            "({buffers}{parameters}{declared}) {{ {each}; size_t first = get_global_id(0) * {}; {on_images} }}
             {} {once} {{ {sink}{builtin}(image{one_passed}{numbers}); }}
             {} {each} {{ {with_samplers} }}",
            images * pairs,
            apart(pairs),
            apart(images),
        )
    }

    fn batches(&self) -> u64 {
        self.batches as u64
    }

    fn batch(&self, index: u64) -> Box<dyn Batch + '_> {
        self.among(self.formats.clone(), index, false)
    }

    /// Restricts a batch to the platform's formats. If the platform has none of them, the usual batch runs, and finds
    /// what the platform lacks.
    fn batch_on(&self, setting: &Setting, index: u64) -> Option<Box<dyn Batch + '_>> {
        let platform = &setting.device.installed_platform()?.description;
        let mut formats = self.formats.clone();
        formats.retain(|&format| platform.formats.contains(&(self.signature.shape, format)));
        (!formats.is_empty()).then(|| self.among(formats, index, true))
    }
}

impl Images {
    fn among(
        &self,
        formats: Vec<PixelFormat>,
        index: u64,
        only_specified: bool,
    ) -> Box<dyn Batch + '_> {
        let [images, samplers, items] = self.counts;
        // The order of the formats and of the samplers is the same in every batch.
        let mut order = Draw::new(self.seed, &self.name, u64::MAX, &self.signature);
        let (formats, all_samplers) =
            (order.shuffled(formats), order.shuffled(self.samplers.clone()));
        let mut draw = Draw::new(self.seed, &self.name, index, &self.signature);
        draw.only_specified = only_specified;
        let index = index as usize;
        let images = formats.iter().cycle().skip(index * images % formats.len()).take(images);
        let images = images.map(|&format| draw.image(format, items)).collect();
        let samplers = all_samplers
            .iter()
            .cycle()
            .skip(index * samplers % all_samplers.len().max(1))
            .take(samplers);
        let samplers = samplers.map(|&sampler| draw.sampler(sampler)).collect();
        Box::new(Calls::new(&self.signature, images, samplers, items, &mut draw))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clforge_catalog::Catalog;
    use clforge_runtime::Argument;

    use super::*;

    #[test]
    fn a_plain_read_meets_every_format_with_every_sampler() {
        // Channel orders times channel types, plus the packed and the sRGB formats.
        const FLOATS: usize = 14 * 6 + 7 + 4;
        for (symbol, count) in [
            ("_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f", FLOATS * 16),
            ("_Z11read_imageh14ocl_image3d_ro11ocl_samplerDv4_i", FLOATS * 3),
            ("_Z12read_imageui14ocl_image1d_ro11ocl_samplerf", 14 * 3 * 8),
            ("_Z11read_imagef20ocl_image2d_depth_ro11ocl_samplerDv2_f", 4 * 16),
        ] {
            let overload = Catalog::get().by_spir_name(symbol).unwrap();
            let (test, mut pairs) =
                (Images::new(overload, &Check::default()).unwrap(), BTreeSet::new());
            for index in 0..test.batches() {
                let (_, arguments) = test.batch(index).launch(overload);
                for pair in arguments.iter().flat_map(|a| arguments.iter().map(move |b| (a, b))) {
                    if let (Argument::Image { layout, .. }, Argument::Sampler(sampler)) = pair {
                        pairs.insert((layout.format.to_string(), sampler.bits() as u8));
                    }
                }
            }
            assert_eq!(pairs.len(), count, "{overload}");
        }
    }
}
