//! Tests that are specific to the vulkan target.

mod integers;
mod intrinsics;
mod subset;
mod tables;

use std::path::{Path, PathBuf};

use clforge_case::{Status, Strictness};
use clforge_catalog::Target;
use clforge_compiler::{Emit, Inlining, Options, Source};
use clforge_harness::Device;
use clforge_harness::check::{Check, Verdict};
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, Failure, LibraryChoice, Worker};
use libtest_mimic::{Completion, Failed, Trial};

use crate::builtins::passing;
use crate::cases::{all_pass, all_pass_but, run_on};
use crate::codegen::for_each_program;
use crate::planted::is_caught;
use crate::{is_deep, on_target};

fn vulkan() -> &'static Target {
    Target::named("vulkan").unwrap()
}

pub fn trials() -> Vec<Trial> {
    let running = |name, test| on_target(name, vulkan(), test);
    vec![
        Trial::ignorable_test("vulkan::spirv_val_accepts_the_code", validates),
        Trial::test("vulkan::a_module_asks_for_ieee_arithmetic", float_controls),
        Trial::test("vulkan::a_module_asks_for_inlining", inlining),
        Trial::test("vulkan::the_rest_is_refused_by_name", subset::compiler_refuses),
        Trial::test("vulkan::the_table_has_llvms_intrinsics", intrinsics::table_is_current),
        Trial::test("vulkan::two_intrinsics_have_no_selection", intrinsics::two_are_not_selected),
        Trial::test("vulkan::workarounds_survive_instcombine", integers::survive_instcombine),
        running("vulkan::long_division_is_exact", integers::long_division),
        running("vulkan::resources", resources),
        running("vulkan::the_cases_within_its_subset", cases),
        running("vulkan::a_launch_past_a_limit_is_refused", subset::runtime_refuses),
        running("vulkan::typed_buffers_have_every_format", typed_buffers),
        running("vulkan::tables::run_as_shipped", tables::run_as_shipped),
        running("vulkan::tables::a_load_selects_within_its_column", tables::columns),
        running("vulkan::tables::compiling_is_no_part_of_a_launch", tables::slow_to_compile),
        running("vulkan::tables::those_of_erf_and_erfc_are_code", tables::of_the_library),
        running("vulkan::a_wrong_rounding_mode_is_caught", wrong_rounding),
        running("vulkan::a_swapped_coordinate_is_caught", swapped_coordinate),
        on_target(
            "vulkan::the_intrinsics_of_opencl_run",
            Target::named("spirv64").unwrap(),
            opencl,
        ),
    ]
}

/// A file of this folder, or of `cases/`.
fn file(name: &str) -> PathBuf {
    let folder = if name.starts_with("shader_") { "cases" } else { "tests/devices/vulkan" };
    Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(name)
}

fn compile(source: &Source, target: &'static Target, emit: Emit) -> Result<Vec<u8>, Failure> {
    let spir = source.to_spir(&["-cl-std=CL2.0".into()]);
    let spir = spir.map_err(|error| Failure::Rejected(error.to_string()))?.module;
    let options = Options { emit, ..Options::new(target) };
    Ok(Worker::new(10 * DEFAULT_TIME_LIMIT).compile(&spir, &LibraryChoice::Own, options)?.code)
}

fn float_controls() -> Result<(), Failed> {
    let source = Source::new("k.cl", "kernel void k(global float *x) { *x = exp(*x); }");
    let text = String::from_utf8(compile(&source, vulkan(), Emit::Assembly)?)?;
    for mode in ["DenormPreserve", "RoundingModeRTE", "SignedZeroInfNanPreserve"] {
        for line in [format!("OpCapability {mode}"), format!("{mode} 32"), format!("{mode} 64")] {
            assert!(text.contains(&line), "the module lacks {line}");
        }
    }
    Ok(())
}

/// NVIDIA's driver miscompiles some calls that it has not inlined.
fn inlining() -> Result<(), Failed> {
    let source = Source::new("k.cl", "kernel void k(global float *x) { *x = x[1] / x[2]; }");
    let text = String::from_utf8(compile(&source, vulkan(), Emit::Assembly)?)?;
    let definitions = text.lines().filter_map(|line| line.split_once("= OpFunction "));
    let controls = Vec::from_iter(definitions.map(|(_, rest)| rest.split_whitespace().nth(1)));
    let others = Vec::from_iter(controls.iter().flatten().filter(|&&each| each != "Inline"));
    assert!(controls.len() > 1, "the module has no calls");
    assert_eq!(others, [&"None"], "only the entry point is not to be inlined");
    Ok(())
}

fn validates() -> Result<Completion, Failed> {
    let validator = match crate::spirv::validator() {
        Ok(validator) => validator,
        Err(skip) => return Ok(skip),
    };
    let validate = |code: &[u8]| validator.run(["--target-env", "vulkan1.2", "-"], code).map(drop);
    for name in ["pixels.cl", "resources.cl", "shader_arithmetic.cl", "shader_waves.cl"] {
        validate(&compile(&Source::read(&file(name))?, vulkan(), Emit::Object)?)?;
    }
    for_each_program(Options::new(vulkan()), |artifact| Ok(validate(&artifact.code)?))?;
    Ok(Completion::Completed)
}

fn cases(target: &'static Target) -> Result<(), Failed> {
    const BEYOND: [&str; 12] = [
        "atomics_under_contention",
        "ballots_cover_the_sub_group",
        "constant_samplers",
        "generic_pointers_know_their_space",
        "image_borders_and_missing_channels",
        "image_coordinates_stay_inside",
        "image_cubes_and_gathers",
        "image_levels_and_samples",
        "image_writes_round_to_nearest",
        "reconvergence_after_loops_and_jumps",
        "work_items_diverge_and_reconverge",
        "what_a_gpu_could_refuse",
    ];
    for result in all_pass_but(Device::open(target)?, &BEYOND)? {
        let is_refused = result.subtests.iter().all(|subtest| subtest.status == Status::Skip);
        assert!(is_refused && result.error.is_none(), "{result:?}");
    }
    Ok(())
}

fn resources(target: &'static Target) -> Result<(), Failed> {
    all_pass(&run_on(vec![target], &[file("resources.cl")], Inlining::On, Strictness::Strict)?)
}

fn opencl(target: &'static Target) -> Result<(), Failed> {
    all_pass(&run_on(vec![target], &[file("opencl.cl")], Inlining::On, Strictness::Strict)?)
}

/// lavapipe compiles a shader for each format, so only a deep run takes all four types of colour.
fn typed_buffers(target: &'static Target) -> Result<(), Failed> {
    let (suffix, types) = if is_deep() { ("*", 4) } else { ("f", 1) };
    let patterns = vec![
        format!("read_image{suffix}(read_only image1d_buffer_t, *"),
        format!("write_image{suffix}(write_only image1d_buffer_t, *"),
    ];
    let report = passing(&Check {
        patterns,
        targets: vec![crate::reference_target(), target],
        inlining: vec![Inlining::On],
        ..Check::default()
    })?;
    assert_eq!(
        report.outcomes.iter().filter(|each| each.same_bits == Verdict::Pass).count(),
        2 * 2 * types
    );
    Ok(())
}

fn wrong_rounding(target: &'static Target) -> Result<(), Failed> {
    is_caught(target, "convert_int_rtp(float)", r"llvm\.ceil\.", "llvm.rint.")
}

/// Plants two swaps. A typed buffer has only one coordinate, so that is swapped with the value that is written. A
/// work-group's id has three, so one is swapped for another.
fn swapped_coordinate(target: &'static Target) -> Result<(), Failed> {
    is_caught(
        target,
        "write_imageui(write_only image1d_buffer_t, int, uint4)",
        r"((?:tail )?call void @llvm\.spv\.resource\.store\.typedbuffer[^%]*%[\w.]+), i32 %([\w.]+), <4 x i32> %([\w.]+)\)",
        "%red$3 = extractelement <4 x i32> %$3, i32 0
         %color$3 = insertelement <4 x i32> %$3, i32 %$2, i32 0
         $1, i32 %red$3, <4 x i32> %color$3)",
    )?;
    is_caught(target, "get_group_id(uint)", r"(@llvm\.spv\.group\.id\.i32\(i32) 1\)", "$1 2)")
}
