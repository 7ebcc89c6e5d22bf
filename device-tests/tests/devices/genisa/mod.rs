//! Tests that are specific to the genisa target.

mod calls;
mod header;
mod ocloc;

use std::path::Path;

use clforge_catalog::Target;
use clforge_compiler::{Emit, Inlining, Options, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use libtest_mimic::{Failed, Trial};

use crate::{cases, on_target, planted};

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        Trial::test("genisa::every_builtin_becomes_intrinsics", every_builtin_is_lowered),
        Trial::test("genisa::a_refusal_names_its_line", refusals),
        on_target("genisa::kernels_with_igcs_builtins_run", genisa(), kernels_run),
        on_target("genisa::what_is_only_compiled_says_so", genisa(), only_compiled),
        on_target("genisa::a_swapped_coordinate_is_caught", genisa(), |target| {
            let builtin = "read_imagef(read_only image2d_t, int2)";
            planted::is_caught(
                target,
                builtin,
                r"(call .*ldptr\.v4f32\()([^,]+), ([^,]+),",
                "$1$3, $2,",
            )
        }),
        on_target("genisa::a_wrong_rounding_mode_is_caught", genisa(), |target| {
            planted::is_caught(
                target,
                "convert_float_rtp(int)",
                r"(call .*\.itof)\.rtp\.",
                "$1.rtz.",
            )
        }),
    ];
    trials.extend(ocloc::trials());
    trials
}

fn genisa() -> &'static Target {
    Target::named("genisa").unwrap()
}

fn compile(source: &str, emit: Emit) -> Result<Vec<u8>, Failed> {
    let spir = Source::new("k.cl", source).to_spir(&["-cl-std=CL2.0".into()])?.module;
    let options = Options { emit, ..Options::new(genisa()) };
    Ok(Worker::new(10 * DEFAULT_TIME_LIMIT).compile(&spir, &LibraryChoice::Own, options)?.code)
}

fn ir(source: &str) -> Result<String, Failed> {
    Ok(String::from_utf8(compile(source, Emit::Ir)?)?)
}

fn every_builtin_is_lowered() -> Result<(), Failed> {
    let builtins = header::builtins()?;
    assert_eq!(builtins.len(), 278);
    let (refused, builtins): (Vec<_>, Vec<_>) =
        builtins.iter().partition(|builtin| builtin.name == "memcpy_private_to_constant");
    let refusal = ir(&(header::text() + &refused[0].kernel())).unwrap_err();
    assert!(refusal.message().unwrap().contains("constant memory cannot be written"));

    let source =
        header::text() + &builtins.iter().map(|builtin| builtin.kernel()).collect::<String>();
    let kernels = calls::of_kernels(&ir(&source)?);
    assert_eq!(kernels.len(), builtins.len());
    for (name, calls) in kernels {
        let are_intrinsics = calls.iter().all(|call| call.callee.starts_with("llvm."));
        assert!(!calls.is_empty() && are_intrinsics, "{name}: {calls:?}");
    }
    compile(&source, Emit::Object).map(drop)
}

fn refusals() -> Result<(), Failed> {
    let head = "#include <clforge_igc.h>
        float4 get(image2d_t image, sampler_t sampler) {
          return read_imagef(image, sampler, (float2)0.5f); }
        float4 deep(image2d_t image, int n) {
          return n ? deep(image, n - 1) * deep(image, n - 2) : read_imagef(image, (int2)0); }
        kernel void k(image2d_t a, image2d_t b, sampler_t s, sampler_t t, global float4 *out, int n) {\n";
    for (statement, line, words) in [
        ("*out = get(n ? a : b, s)", 3, "image cannot be traced to one argument of the kernel k"),
        ("*out = get(a, n ? s : t)", 3, "sampler cannot be traced to one constant or one argument"),
        ("*out = deep(a, n)", 5, "through a recursive call"),
        ("const sampler_t odd = 0x1e; *out = get(a, odd)", 3, "0x1e has no valid addressing mode"),
        ("__builtin_IB_typedmemfence(n)", 7, "must be constants"),
    ] {
        for emit in [Emit::Ir, Emit::Object] {
            let refusal = compile(&format!("{head}{statement}; }}"), emit).expect_err(statement);
            let message = refusal.message().unwrap();
            assert!(
                message.contains(&format!("k.cl:{line}:")) && message.contains(words),
                "{message}"
            );
        }
    }
    // A choice is no error if both of its sides are the same argument.
    ir(&format!("{head}*out = get(n ? a : a, sizeof n ? s : t); }}"))?;

    let mistyped = "int __builtin_IB_bfrev(float);\nkernel void k(global int *x) { *x = __builtin_IB_bfrev(1); }";
    let refusal = ir(mistyped).unwrap_err();
    assert!(refusal.message().unwrap().contains("k.cl:2:"), "{refusal:?}");
    Ok(())
}

fn kernels_run(target: &'static Target) -> Result<(), Failed> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = cases::files_in(&root.join("tests/devices/genisa/cases"));
    files.push(root.join("../examples/intel_images.cl"));
    [Inlining::On, Inlining::Off].into_iter().try_for_each(|inlining| {
        let strictness = clforge_case::Strictness::Strict;
        cases::all_pass(&cases::run_on(vec![target], &files, inlining, strictness)?)
    })
}

/// A run is refused for each builtin that has no model, with its evidence level. Every other builtin has a model.
fn only_compiled(target: &'static Target) -> Result<(), Failed> {
    let (mut worker, device) = (Worker::new(10 * DEFAULT_TIME_LIMIT), Device::open(target)?);
    let mut build = |builtins: &[header::Builtin]| {
        let source =
            header::text() + &builtins.iter().map(header::Builtin::kernel).collect::<String>();
        let spir = Source::new("k.cl", source).to_spir(&["-cl-std=CL2.0".into()])?.module;
        Ok::<_, Failed>(worker.build(&spir, &LibraryChoice::Own, device, Inlining::On).map(drop))
    };
    let mut builtins = header::builtins()?;
    builtins.retain(|builtin| builtin.name != "memcpy_private_to_constant");
    // The header declares the builtins without a model last.
    let first = builtins.iter().position(|builtin| builtin.name == "source_value").unwrap();
    build(&builtins[..first])??;
    for one in builtins[first..].chunks(1).step_by(if crate::is_deep() { 1 } else { 30 }) {
        let refusal = build(one)?.expect_err(&one[0].name).to_string();
        assert!(refusal.contains("`compiled` only"), "{refusal}");
    }
    Ok(())
}
