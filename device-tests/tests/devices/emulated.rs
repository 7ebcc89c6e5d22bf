//! The x86 targets give the same results under qemu, as they run on a host of another architecture, as on this CPU.

use clforge_catalog::{Evidence, Target};
use clforge_compiler::{Inlining, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, Failure, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::{Completion, Failed, Trial};

const KERNEL: &str = "kernel void k(global float *out) {
    local float shared[32];
    shared[get_local_id(0)] = sin(1000.0f * get_global_id(0) * get_global_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = exp(shared[31 - get_local_id(0)]);
  }";

pub fn trials() -> Vec<Trial> {
    let trial = |target: &'static Target| {
        Trial::ignorable_test(format!("emulated::{target}"), move || {
            match Device::emulated(target) {
                Ok(device) => agrees(device).map(|()| Completion::Completed),
                Err(error) => Ok(Completion::ignored_with(error.to_string())),
            }
        })
    };
    crate::family_of(Target::named("x86-128").unwrap()).into_iter().map(trial).collect()
}

fn agrees(emulated: Device) -> Result<(), Failed> {
    let expected =
        if emulated.target.register_bits == 512 { Evidence::AbiOnly } else { Evidence::Emulated };
    assert_eq!(emulated.evidence, expected);
    let (spir, mut worker) =
        (Source::new("k.cl", KERNEL).to_spir(&[])?.module, Worker::new(DEFAULT_TIME_LIMIT));
    let mut run = |device, items| {
        let program = worker.build(&spir, &LibraryChoice::Own, device, Inlining::On)?;
        let range = NdRange { local: Some([32, 1, 1]), ..NdRange::linear(items) };
        worker.run(&program, Launch::new("k", range, vec![Argument::Output(4 * 64)]))
    };
    assert_eq!(run(emulated, 64)?, run(Device::host()?, 64)?);
    assert!(matches!(run(emulated, 128), Err(Failure::Fault(_))));
    Ok(())
}
