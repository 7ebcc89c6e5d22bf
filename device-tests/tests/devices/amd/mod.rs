//! Checks AMD's targets against AMD's own library and LLVM's tools.

mod assembler;
mod calls;
mod ockl;

use std::path::Path;

use clforge_case::Strictness;
use clforge_catalog::{Extension, Target};
use clforge_compiler::Inlining;
use libtest_mimic::{Failed, Trial};

use crate::cases::{all_pass, run_on};
use crate::planted::is_caught;
use crate::{is_deep, on_target};

/// The targets that run every test even without `CLFORGE_DEEP`: one without image instructions, and one with them.
const ALWAYS: [&str; 2] = ["gfx942", "gfx1201"];

pub fn trials() -> Vec<Trial> {
    let gfx900 = Target::named("gfx900").unwrap();
    let mut trials =
        vec![on_target("amd::wide_vectors_find_registers", gfx900, assembler::wide_vectors)];
    for target in crate::family_of(gfx900) {
        let has_images = target.has(Extension::AmdImages);
        // Each target has its own numbers for the formats.
        if has_images {
            trials.push(on_target(
                "amd::formats_have_the_assemblers_numbers",
                target,
                assembler::formats,
            ));
        }
        if is_deep() || ALWAYS.contains(&target.name) {
            trials.extend([
                on_target("amd::objects_link_and_assembly_assembles", target, assembler::accepts),
                on_target("amd::a_wrong_rounding_mode_is_caught", target, wrong_rounding),
                on_target("amd::a_swapped_coordinate_is_caught", target, swapped_coordinate),
                on_target("amd::the_example_runs", target, example),
                match has_images {
                    true => ockl::trial(target),
                    false => on_target("amd::ockl_in_software", target, ockl::in_software),
                },
            ]);
        }
    }
    trials
}

fn wrong_rounding(target: &'static Target) -> Result<(), Failed> {
    is_caught(target, "convert_int_rtp(float)", r"@llvm\.ceil\.", "@llvm.round.")
}

fn swapped_coordinate(target: &'static Target) -> Result<(), Failed> {
    let builtin = "write_imagef(write_only image2d_t, int2, float4)";
    match target.has(Extension::AmdImages) {
        true => is_caught(
            target,
            builtin,
            r"(call void @llvm\.amdgcn\.image\.store\.2d\.[^,]*, i32 15), (i32 %[\w.]+), (i32 %[\w.]+)",
            "$1, $3, $2",
        ),
        // No lowering rule handles a coordinate here, so the bug goes into the wrapper's call.
        false => is_caught(
            target,
            builtin,
            r"(?m)^(.*call void @_Z16_cl_write_imagef14ocl_image2d_woDv2_iDv4_f\(.*, <2 x i32>[^%]*)(%\w+)",
            "%swapped = shufflevector <2 x i32> $2, <2 x i32> poison, <2 x i32> <i32 1, i32 0>\n$1%swapped",
        ),
    }
}

fn example(target: &'static Target) -> Result<(), Failed> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/amd_images.cl");
    all_pass(&run_on(vec![target], &[file], Inlining::On, Strictness::Strict)?)
}
