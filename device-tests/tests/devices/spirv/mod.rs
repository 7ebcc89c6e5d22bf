//! What is particular to spirv64: Khronos's validator, and the two runtimes that load its modules.

mod division;

use clforge_case::Strictness;
use clforge_catalog::Target;
use clforge_compiler::{Inlining, Options};
use clforge_harness::Device;
use clforge_harness::check::{Check, Verdict};
use clforge_toolchain::Tool;
use libtest_mimic::{Completion, Failed, Trial};

use crate::builtins::passing;
use crate::cases::{self, all_pass, run_on_devices};
use crate::codegen::for_each_program;
use crate::planted::is_caught;
use crate::{is_deep, on_target, records, sample_for};

/// Words of the names of Intel's CPU runtime and of PoCL, each with the variable that says where it is.
const PLATFORMS: [[&str; 2]; 2] = [["Intel", "CLFORGE_INTEL"], ["Portable", "CLFORGE_POCL"]];

fn spirv64() -> &'static Target {
    Target::named("spirv64").unwrap()
}

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        Trial::ignorable_test("spirv::spirv_val_accepts_the_code", validates),
        Trial::test(
            "spirv::poor_estimates_give_rounded_results",
            division::poor_estimates_give_rounded_results,
        ),
        Trial::test(
            "spirv::every_float_division_is_an_estimate",
            division::every_float_division_is_an_estimate,
        ),
        on_target("spirv::a_wrong_rounding_mode_is_caught", spirv64(), wrong_rounding),
        on_target("spirv::a_swapped_coordinate_is_caught", spirv64(), swapped_coordinate),
        on_platform("the_cases", Device::ON_PLATFORM, PLATFORMS[0], whole_kernels),
    ];
    for platform in PLATFORMS {
        let on = |test, prefix, run| on_platform(test, prefix, platform, run);
        trials.extend([
            on("math_has_the_recorded_bits", Device::ON_PLATFORM, recorded_bits),
            on("integers_convert_rightly", Device::ON_PLATFORM, integer_conversions),
            on("a_kernel_with_a_sampler_runs", Device::ON_PLATFORM, sampled_read),
            on("a_platform_runs_its_own_builtins", Device::PLATFORMS_OWN, own_builtins),
        ]);
    }
    trials
}

fn on_platform(
    test: &str,
    prefix: &str,
    [platform, variable]: [&'static str; 2],
    run: fn(Device) -> Result<(), Failed>,
) -> Trial {
    let name = [prefix, platform].concat();
    Trial::ignorable_test(format!("spirv::{test}::{platform}"), move || {
        // The system may have another version under the same name.
        if std::env::var_os(variable).is_none() {
            return Ok(Completion::ignored_with(format!("{variable} is not set")));
        }
        match Device::named(&name) {
            Ok(device) => run(device).map(|()| Completion::Completed),
            Err(error) => Ok(Completion::ignored_with(error.to_string())),
        }
    })
}

/// Finds spirv-val, or gives the skip for a test that needs it.
pub fn validator() -> Result<Tool, Completion> {
    Tool::find("spirv-val", "CLFORGE_SPIRV_VAL", &["spirv-val".into()])
        .map_err(|error| Completion::ignored_with(error.to_string()))
}

/// `cl_khr_mipmap_image_writes` lets `OpImageWrite` take a level, which Debian 12's validator does not know. So this takes
/// that one operand out.
fn without_written_levels(code: &[u8]) -> Vec<u8> {
    const WRITE_WITH_ONE_OPERAND: u32 = 6 << 16 | 99;
    const LOD: u32 = 2;
    let words = Vec::from_iter(code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    let (mut kept, mut rest) = (words[..5].to_vec(), &words[5..]);
    while let Some(first) = rest.first() {
        match *rest.split_off(..*first as usize >> 16).unwrap() {
            [WRITE_WITH_ONE_OPERAND, image, at, color, mask, _] if mask & LOD != 0 => {
                kept.extend([WRITE_WITH_ONE_OPERAND - (1 << 16), image, at, color, mask - LOD]);
            }
            ref other => kept.extend(other),
        }
    }
    kept.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The code passes spirv-val, and uses no GLSL instruction. The validator accepts those, but no OpenCL runtime does.
fn validates() -> Result<Completion, Failed> {
    let validator = match validator() {
        Ok(validator) => validator,
        Err(skip) => return Ok(skip),
    };
    for_each_program(Options::new(spirv64()), |artifact| {
        validator.run(["--target-env", "spv1.4", "-"], &without_written_levels(&artifact.code))?;
        assert!(!artifact.code.windows(8).any(|text| text == b"GLSL.std"));
        Ok(())
    })?;
    Ok(Completion::Completed)
}

fn on(device: Device, check: Check) -> Check {
    Check { platforms: vec![device.name().into()], inlining: vec![Inlining::On], ..check }
}

/// The math gives a platform the digests of the accuracy records, which were made on a CPU.
fn recorded_bits(device: Device) -> Result<(), Failed> {
    let check = if is_deep() { Check::default() } else { sample_for(device.target)? };
    let against = records::against();
    let report = passing(&on(device, Check { patterns: vec!["math".into()], against, ..check }))?;
    let same = report.outcomes.iter().filter(|outcome| outcome.same_bits == Verdict::Pass);
    assert!(same.count() >= 10);
    Ok(())
}

/// Every conversion between integer types is right. Left to itself, LLVM's back end picks a wrong instruction for 44 of them.
fn integer_conversions(device: Device) -> Result<(), Failed> {
    const INTEGERS: [&str; 8] =
        ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
    let to = INTEGERS.into_iter().flat_map(|to| [to.to_owned(), format!("{to}_sat")]);
    let patterns = to.flat_map(|to| INTEGERS.map(|from| format!("convert_{to}({from})"))).collect();
    let report = passing(&on(device, Check { patterns, ..Check::default() }))?;
    let passed = report.outcomes.iter().filter(|outcome| outcome.specification == Verdict::Pass);
    assert_eq!(passed.count(), 2 * INTEGERS.len().pow(2));
    Ok(())
}

/// PoCL's own reads give a wrong alpha, so only a failure of another kind counts.
fn sampled_read(device: Device) -> Result<(), Failed> {
    let patterns = vec!["read_imagef(read_only image2d_t, sampler_t, int2)".into()];
    let report = clforge_harness::check::run(
        &on(device, Check { patterns, ..Check::default() }),
        |_, _| (),
    )?;
    assert!(report.outcomes.iter().all(|outcome| outcome.results > 0), "{report:?}");
    assert!(report.failures.iter().all(|it| it.kind.to_string() == "special-value"), "{report:?}");
    Ok(())
}

fn whole_kernels(device: Device) -> Result<(), Failed> {
    let mut others = vec![
        // The runtime implements images, and these cases depend on clforge's own roundings, formats and choices.
        "constant_samplers",
        "image_borders_and_missing_channels",
        "image_coordinates_stay_inside",
        "image_cubes_and_gathers",
        "image_levels_and_samples",
        "image_writes_round_to_nearest",
        // In this runtime no address space cast gives null, and printf returns a length, even with its own builtins.
        "generic_pointers_know_their_space",
        "what_a_gpu_could_refuse",
        // The runtime loads the variable again after the barrier, also when it compiles the source itself.
        "shared_variable_across_barriers",
    ];
    // This case needs sub-groups of 16. The runtime's have as many work-items as a register has floats.
    if Device::host()?.target.register_bits < 512 {
        others.push("reconvergence_after_loops_and_jumps");
    }
    cases::all_pass_but(device, &others).map(drop)
}

fn own_builtins(device: Device) -> Result<(), Failed> {
    let patterns = ["exp(float4)", "add_sat(int, int)"].map(String::from).to_vec();
    let outcomes = passing(&on(device, Check { patterns, ..Check::default() }))?.outcomes;
    let verdicts = outcomes.iter().map(|outcome| [outcome.specification, outcome.accuracy]);
    assert_eq!(Vec::from_iter(verdicts), [[Verdict::Pass, Verdict::NotJudged]; 2]);

    let folder = tempfile::Builder::new().prefix("two words").tempdir()?;
    let case = "/*!\n[config]\nkernel_name: k\n[test]\narg_out: 0 buffer int[1] 7\n!*/
        #include \"seven.h\"
        kernel void k(global int *out) { *out = abs(-SEVEN); }";
    std::fs::write(folder.path().join("seven.h"), "#define SEVEN 7")?;
    std::fs::write(folder.path().join("k.cl"), case)?;
    all_pass(&run_on_devices(
        vec![device],
        &[folder.path().join("k.cl")],
        Inlining::On,
        Strictness::Strict,
    )?)
}

fn wrong_rounding(target: &'static Target) -> Result<(), Failed> {
    is_caught(
        target,
        "convert_int_rtp(float)",
        r"(call .*__spirv_ConvertFToS_Rint)_rtp",
        "${1}_rte",
    )
}

fn swapped_coordinate(target: &'static Target) -> Result<(), Failed> {
    is_caught(
        target,
        "read_imagef(read_only image2d_t, int2)",
        r"(?m)^(.* call .*__spirv_ImageRead_Rfloat414ocl_image2d_roDv2_ii\(.*, <2 x i32>[^%]*)(%\w+)",
        "%swapped = shufflevector <2 x i32> $2, <2 x i32> poison, <2 x i32> <i32 1, i32 0>\n$1%swapped",
    )
}
