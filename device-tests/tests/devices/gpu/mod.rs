//! Tests of the GPUs' models themselves, and of nvptx64 against NVIDIA's assembler and hardware.

mod conversions;
mod division;
mod estimates;
mod nvidia;
mod refinement;

use clforge_catalog::{Scalar, Target};
use clforge_compiler::{Inlining, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::{Failed, Trial};

use crate::on_target;

/// One target of each family that has a model.
const MODELLED: [&str; 3] = ["nvptx64", "gfx1201", "genisa"];

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        Trial::ignorable_test("gpu::ptxas_accepts_the_code", nvidia::assembles),
        Trial::ignorable_test("gpu::the_model_filters_as_the_hardware_does", nvidia::filters_alike),
        Trial::test("gpu::any_allowed_estimate_gives_the_rounded_quotient", refinement::quotients),
        Trial::test("gpu::any_allowed_estimate_gives_the_rounded_root", refinement::roots),
        Trial::test("gpu::models::borrow_no_arithmetic_from_the_library", conversions::are_own),
        Trial::test("gpu::models::convert_as_the_oracle_does", conversions::agree_with_the_oracle),
        Trial::test("gpu::models::a_wrong_size_of_error_is_caught", estimates::wrong_errors),
    ];
    for target in MODELLED.map(|name| Target::named(name).unwrap()) {
        trials.extend([
            on_target("gpu::models::estimates_reach_their_bounds", target, estimates::reach_bounds),
            on_target("gpu::models::trust_in_an_estimate_is_caught", target, estimates::misuse),
            on_target("gpu::models::relaxed_division_is_estimated", target, division::reach_bounds),
            on_target("gpu::models::ties_of_halves", target, division::ties_of_halves),
            on_target("gpu::models::extreme_divisors", target, division::extreme_divisors),
        ]);
        let cast = on_target("gpu::models::cast_to_half_is_own", target, conversions::cast_to_half);
        // Other CPUs have an instruction for the cast.
        trials.extend(cfg!(target_arch = "x86_64").then_some(cast));
    }
    trials
}

/// The OpenCL C of a target's model.
fn model_of(target: &str) -> Result<String, Failed> {
    Ok(clforge_models::source(Target::named(target)?).ok_or("the target has no model")?)
}

/// Replaces a piece of a model's text, which must be there.
fn with_bug(model: &str, right: &str, wrong: &str) -> String {
    assert!(model.contains(right), "the model has no `{right}`");
    model.replace(right, wrong)
}

/// Evaluates OpenCL C expressions on this CPU, with a model's functions in scope. Each has its own inputs, which it sees
/// as the `ulong` named `bits`, and yields a `ulong`.
fn evaluate(model: &str, expressions: &[(String, Vec<u64>)]) -> Result<Vec<Vec<u64>>, Failed> {
    let kernels = expressions.iter().enumerate().map(|(index, (expression, _))| {
        format!(
            "kernel void k{index}(global ulong *out, global const ulong *in) {{
               ulong bits = in[get_global_id(0)]; out[get_global_id(0)] = {expression}; }}\n"
        )
    });
    // A program may not call the runtime's hook, which none of the model's arithmetic needs.
    let model = model.replace("__clforge_work_item()", "((private struct clforge_work_item *)0)");
    let source = Source::new("model.cl", model + &String::from_iter(kernels));
    let spir = source.to_spir(&["-cl-std=CL3.0".into()])?.module;
    let mut worker = Worker::new(10 * DEFAULT_TIME_LIMIT);
    let program = worker.build(&spir, &LibraryChoice::Own, Device::host()?, Inlining::Off)?;
    let run = |(index, (_, inputs)): (usize, &(String, Vec<u64>))| {
        let input = Argument::input(bytemuck::cast_slice(inputs).to_vec());
        let launch = Launch::new(
            format!("k{index}"),
            NdRange::linear(inputs.len() as u64),
            vec![Argument::Output(8 * inputs.len()), input],
        );
        Ok(bytemuck::pod_collect_to_vec(&worker.run(&program, launch)?[0]))
    };
    expressions.iter().enumerate().map(run).collect()
}

/// The OpenCL C for a function of `bits`, with one scalar type as its operand and another as its result.
fn on_bits(from: Scalar, to: Scalar, call: impl Fn(&str) -> String) -> String {
    let operand = format!("as_{from}(({})bits)", from.unsigned());
    format!("as_{}({})", to.unsigned(), call(&operand))
}
