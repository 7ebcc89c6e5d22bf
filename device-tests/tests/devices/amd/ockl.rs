//! Compares clforge's `__ockl_image_` functions with AMD's, by running both on one model.

use std::path::{Path, PathBuf};

use approx::abs_diff_eq;
use bytemuck::{Pod, Zeroable};
use clforge_catalog::image::{Filter, Sampler};
use clforge_catalog::{Catalog, Target};
use clforge_compiler::{
    Build, Distribution, Inlining, Library, LibraryFile, Model, Options, Source, compile_for_model,
};
use clforge_harness::Device;
use clforge_harness::worker::{BuiltProgram, Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use libtest_mimic::{Completion, Failed, Trial};

use super::calls::{self, Function, SAMPLERS};

/// What the model was asked to do, and what the function gave.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Call {
    operation: [u32; 2],
    mask: u32,
    level: u32,
    index: [u32; 4],
    at: [f32; 4],
    gradients_and_data: [f32; 12],
    sampler: [u32; 4],
    resource: [u32; 8],
    result: [u32; 4],
}

/// Makes the model record each instruction. A cube map arrives as an array, whose descriptor AMD's functions do not
/// retype, so the observer does that.
const OBSERVER: &str = "
    global uint4 *global place;
    void model_amdgcn_observe(global uint4 *next) { place = next; }
    #define OBSERVE(i) \\
      if (i.type == TYPE_cube) i.resource.s3 = i.resource.s3 << 4 >> 4 | (uint)TYPE_cube << 28; \\
      place[0] = (uint4)(i.operation, i.type, i.mask, i.level), place[1] = as_uint4(i.index); \\
      place[2] = as_uint4(i.at), place[3] = as_uint4(i.dx), place[4] = as_uint4(i.dy); \\
      place[5] = as_uint4(i.data), place[6] = i.sampler, place[7] = i.resource.lo, place[8] = i.resource.hi
";

pub fn trial(target: &'static Target) -> Trial {
    Trial::ignorable_test(format!("amd::ockl_makes_the_same_calls::{target}"), move || {
        let debians = || {
            format!("/usr/lib/{}-linux-gnu/amdgcn/bitcode/ockl.bc", std::env::consts::ARCH).into()
        };
        let file: PathBuf = std::env::var_os("CLFORGE_OCKL").map_or_else(debians, Into::into);
        match Device::open(target) {
            Err(error) => Ok(Completion::ignored_with(error.to_string())),
            Ok(_) if !file.exists() => Ok(Completion::ignored_with(format!(
                "there is no {}: install rocm-device-libs, or set CLFORGE_OCKL",
                file.display()
            ))),
            Ok(device) => same_calls(device, &file).map(|()| Completion::Completed),
        }
    })
}

/// Makes a library of AMD's functions. It also gets one of clforge's builtins, which identifies its target.
fn their_library(target: &'static Target, file: &Path) -> Result<(Library, Vec<Function>), Failed> {
    let context = clforge_ir::context();
    let library = clforge_ir::parse_bitcode(&context, &std::fs::read(file)?)?;
    let functions = calls::functions_in(&library.to_string())?;
    let settings = format!(
        "@__oclc_ISA_version = addrspace(4) constant i32 {}000
         @__oclc_ABI_version = addrspace(4) constant i32 500
         @__oclc_wavefrontsize64 = addrspace(4) constant i8 1",
        target.amd_generation()
    );
    clforge_ir::link(&library, clforge_ir::parse_text(&context, settings.as_bytes())?)?;
    let builtin = Catalog::get().by_spir_name("_Z3absi").ok_or("no abs")?;
    let ours = Distribution::part(&Build::new(target)?, &[builtin])?;
    clforge_ir::link(&library, clforge_ir::parse_bitcode(&context, &ours)?)?;

    let copy = tempfile::NamedTempFile::new()?;
    std::fs::write(&copy, clforge_ir::bitcode(&library))?;
    Ok((Library::File(LibraryFile::open(copy.path())?.into()), functions))
}

fn same_calls(device: Device, file: &Path) -> Result<(), Failed> {
    let (theirs, functions) = their_library(device.target, file)?;
    assert_eq!(functions, calls::declared()?);
    let functions = calls::sample(functions);

    let model = clforge_models::source(device.target).ok_or("the target has no model")?;
    let model = Source::new("model.cl", format!("{OBSERVER}{model}"));
    let model = Model::new(&model.to_spir(&["-cl-std=CL3.0".into()])?.module)?;
    let (spir, options) = (
        calls::program(&functions, true)?,
        Options { isa: device.isa, ..Options::new(device.target) },
    );
    let build = |library| compile_for_model(&spir, library, &options, &model);
    let programs =
        [build(&Library::Own)?, build(&theirs)?].map(|code| BuiltProgram::new(device, code));

    let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
    for function in &functions {
        for sampler in SAMPLERS {
            let [ours, theirs] =
                programs.each_ref().map(|program| worker.run(program, function.launch(sampler)));
            let [ours, theirs]: [Vec<Call>; 2] =
                [ours?, theirs?].map(|outputs| bytemuck::pod_collect_to_vec(&outputs[0]));
            assert_eq!(ours[0].mask == 0, function.is_query(), "{function:?}");
            for (ours, theirs) in ours.into_iter().zip(theirs) {
                let mut expected = with_known_bugs(ours, function, sampler, device.target);
                // AMD's functions multiply by an estimated reciprocal, where clforge's divide.
                if abs_diff_eq!(expected.at[..], theirs.at[..], epsilon = 1e-6) {
                    expected.at = theirs.at;
                }
                // The colours may differ where the coordinates do.
                if function.takes_a_sampler()
                    && ours.at != theirs.at
                    && !finds_the_same_pixel(function)
                {
                    expected.result = theirs.result;
                }
                assert_eq!(expected, theirs, "{} with {sampler}", function.name());
            }
        }
    }
    Ok(())
}

fn finds_the_same_pixel(function: &Function) -> bool {
    !function.is_cube() && ["sample", "sampleh"].contains(&function.operation.as_str())
}

/// What AMD's function does in place of `call`. docs/amd.md has the reasons.
fn with_known_bugs(mut call: Call, function: &Function, sampler: Sampler, target: &Target) -> Call {
    let layout = function.layout();
    if function.operation == "num_mip_levels" {
        call.result[0] = (call.result[0] - 1) >> u32::from(target.amd_generation() == 12);
    } else if function.name() == "store_2Dd" {
        call.mask = 15;
    } else if function.takes_a_sampler() && function.is_cube() {
        let sign = if call.at[2].rem_euclid(2.0) == 0.0 { 1.0 } else { -1.0 };
        call.at[..2].iter_mut().for_each(|at| *at = sign * (*at - 1.5) + 0.5);
    } else if function.takes_a_sampler()
        && sampler.filter == Filter::Nearest
        && !function.operation.ends_with("lod")
    {
        let sizes = [layout.width, layout.height, layout.depth]
            .map(|size| if sampler.normalized { size as f32 } else { 1.0 });
        for (at, size) in call.at.iter_mut().zip(sizes).take(layout.shape.dimensions()) {
            *at = (*at * size).floor() / size;
        }
    }
    call
}

/// On a target without image instructions, the functions give gfx900's results, to within its 8-bit filter weights.
pub fn in_software(target: &'static Target) -> Result<(), Failed> {
    let functions = calls::sample(calls::declared()?);
    let (spir, mut worker) =
        (calls::program(&functions, false)?, Worker::new(10 * DEFAULT_TIME_LIMIT));
    let mut build = |target| -> Result<_, Failed> {
        Ok(worker.build(&spir, &LibraryChoice::Own, Device::open(target)?, Inlining::On)?)
    };
    let programs = [build(target)?, build(Target::named("gfx900")?)?];
    for function in &functions {
        let [software, hardware] =
            programs.each_ref().map(|program| worker.run(program, function.launch(SAMPLERS[0])));
        let (software, hardware) = (software?, hardware?);
        assert!(software[1] == hardware[1], "{} leaves other pixels", function.name());
        let [software, hardware]: [Vec<f32>; 2] =
            [software, hardware].map(|outputs| bytemuck::pod_collect_to_vec(&outputs[0]));
        let tolerance = if function.takes_a_sampler() { 3.0 * 3.0 / 256.0 } else { 0.0 };
        let apart = software
            .iter()
            .zip(&hardware)
            .find(|(a, b)| !abs_diff_eq!(*a, *b, epsilon = tolerance));
        assert_eq!(apart, None, "{}", function.name());
    }
    Ok(())
}
