//! Image tests beyond those of `builtins`: every format and sampler on the other targets, and kernels that fix a format.

use std::fs;
use std::path::Path;

use clforge_case::Strictness;
use clforge_catalog::image::{Addressing, Filter, PixelFormat, Sampler};
use clforge_catalog::{Catalog, ImageUnit, Scalar, Target, Width};
use clforge_compiler::Inlining;
use clforge_harness::Device;
use clforge_harness::check::{Check, Verdict};
use libtest_mimic::{Failed, Trial};

use crate::builtins::passing;
use crate::cases::{all_pass, run_on_main_targets};
use crate::{has_turn, on_target, reference_target};

const SAMPLED_READ: &str = "read_imagef(read_only image2d_t, sampler_t, float2)";

pub fn trials() -> Vec<Trial> {
    // A target that has no sampled images has a test of its own for the images that it does have.
    let read = Catalog::get().overloads().iter().find(|each| each.to_string() == SAMPLED_READ);
    let has_samplers = |target: &&Target| target.lacks(read.unwrap()).is_none();
    Target::all()
        .iter()
        .filter(|target| !target.is_main && has_turn(target, "image"))
        .filter(has_samplers)
        .map(|target| on_target("image::every_format_and_sampler", target, same_bits))
        .chain([Trial::test("image::a_fixed_format_changes_no_bit", fixed_formats)])
        .collect()
}

/// The target reads and writes each format, with each sampler and both kinds of coordinate, as the reference target does.
/// Depth images, gradients and cubes get one builtin each.
fn same_bits(target: &'static Target) -> Result<(), Failed> {
    let patterns = [
        "read_image*(read_only image2d_t, sampler_t, *t2)",
        "read_imagef(read_only image2d_depth_t, sampler_t, float2)",
        "read_imagef(read_only image3d_t, sampler_t, float4, float4, float4)",
        "write_image*(write_only image2d_t, int2, *)",
        "clforge_read_cube_arrayf(*float4, float)",
    ];
    let check = Check {
        patterns: patterns.map(String::from).to_vec(),
        targets: vec![reference_target(), target],
        inlining: vec![Inlining::On],
        ..Check::default()
    };
    let report = passing(&check)?;
    assert!(report.outcomes.len() >= 2 * 21);
    let ran: Vec<_> = report.outcomes.iter().filter(|outcome| outcome.skipped.is_none()).collect();
    let device = Device::open(target)?;
    let kernels = check.programs()?.concat();
    let claimed = kernels.iter().filter(|kernel| device.lacks(kernel.overload).is_none());
    assert_eq!(ran.len(), kernels.len() + claimed.count());
    let uses_drivers_images = target.capabilities.image_unit == Some(ImageUnit::Driver);
    for outcome in ran {
        assert_eq!(outcome.accuracy, Verdict::Pass, "{}", outcome.builtin);
        // A driver's own image operations are not held to clforge's bits.
        if !uses_drivers_images {
            assert_eq!(outcome.same_bits, Verdict::Pass, "{}", outcome.builtin);
        }
    }
    Ok(())
}

/// A kernel that knows its format and its sampler copies a read from one image to another, and so does
/// a function that knows neither. `differs` compares the two.
const FIXED: &str = "
#define COPY(suffix, sampler, row) \\
  write_image##suffix(to, (int2)(i, row), read_image##suffix(from, sampler, (float2)(i * 0.23f - 2, i * 0.11f - 1)))
#define HAS(image, order, type) \\
  (get_image_channel_order(image) == order && get_image_channel_data_type(image) == type)
#define HELPER(suffix) \\
  __attribute__((noinline)) int differs_##suffix(read_only image2d_t from, read_write image2d_t to, sampler_t s, int i) { \\
    COPY(suffix, s, 1); \\
    uint4 a = as_uint4(read_image##suffix(to, (int2)(i, 0))), b = as_uint4(read_image##suffix(to, (int2)(i, 1))); \\
    return any(a != b); \\
  }
HELPER(f) HELPER(i) HELPER(ui)
#define KERNEL(name, suffix, order, type, bits) \\
  kernel void name(read_only image2d_t from, read_write image2d_t to, sampler_t s, global int *out) { \\
    const sampler_t known = bits; \\
    int i = get_global_id(0); \\
    if (HAS(from, order, type) && HAS(to, order, type)) { \\
      COPY(suffix, known, 0); \\
      out[i] = differs_##suffix(from, to, s, i); \\
    } \\
  }
";

fn fixed_formats() -> Result<(), Failed> {
    let formats = PixelFormat::all().filter(|format| !format.order.is_depth()).step_by(9);
    let (mut tests, mut kernels) = (String::new(), String::new());
    for (index, (format, sampler)) in
        formats.zip(Sampler::all().collect::<Vec<_>>().into_iter().cycle()).enumerate()
    {
        let (storage, name) = (format.channel_type.storage(), format.to_string());
        let ty = storage.by(Width::of(format.size() / storage.size()).ok_or("no such vector")?);
        let image = |data: &str, width, height| {
            let name = name.replace(' ', " image_channel_data_type ");
            format!(
                "image {ty} {data} image_type 2d image_width {width} image_height {height} image_channel_order {name}"
            )
        };
        // Random floats would hold NaNs, whose payloads may differ.
        let data = if storage.is_float() { "repeat 1 -2.5 0.3 7 11 -0.01 40" } else { "random" };
        tests += &format!(
            "[test]\nname: {name} with {sampler}\nkernel_name: k{index}\narg_in: 0 {}\narg_in: 1 {}\n\
             arg_in: 2 sampler normalized_coords {} addressing_mode {} filter_mode {}\n\
             arg_out: 3 buffer int[32] repeat 0\n",
            image(data, 5, 3),
            image(data, 32, 2),
            sampler.normalized,
            name_of(sampler.addressing, &Addressing::NAMED),
            name_of(sampler.filter, &Filter::NAMED),
        );
        let suffix = match format.channel_type.color() {
            Scalar::Int => "i",
            Scalar::UInt => "ui",
            _ => "f",
        };
        let (order, channel_type) = (format.order as u32, format.channel_type as u32);
        kernels +=
            &format!("KERNEL(k{index}, {suffix}, {order}, {channel_type}, {})\n", sampler.bits());
    }
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fixed_formats.cl");
    fs::write(&file, format!("/*!\n[config]\nglobal_size: 32 0 0\n{tests}!*/{FIXED}{kernels}"))?;
    all_pass(&run_on_main_targets(&[file], Inlining::On, Strictness::Strict)?)
}

fn name_of<T: PartialEq>(value: T, names: &[(&'static str, T)]) -> &'static str {
    names.iter().find(|(_, named)| *named == value).unwrap().0
}
