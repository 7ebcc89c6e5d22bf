//! Constant tables, which the runtime moves into buffers for lavapipe if they are large.

use std::time::Duration;

use clforge_catalog::Target;
use clforge_compiler::{Inlining, Options, Source};
use clforge_harness::Device;
use clforge_harness::worker::{BuiltProgram, Compiler, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;

use crate::SHADER_TIME_LIMIT;

/// A worker whose Vulkan driver gets every table as it was compiled.
fn keeping_tables(time_limit: Duration) -> Worker {
    Worker::new(time_limit).with("CLFORGE_VULKAN_KEEP_TABLES", "1")
}

/// Runs the kernel `k`, whose only parameter is a buffer with a word for each work-item.
fn run(worker: &mut Worker, program: &BuiltProgram, items: usize) -> Result<Vec<u32>, Failed> {
    let (range, arguments) = (NdRange::linear(items as u64), vec![Argument::Output(4 * items)]);
    let outputs = worker.run(program, Launch { kernel: "k".into(), range, arguments })?;
    Ok(bytemuck::pod_collect_to_vec(&outputs[0]))
}

/// A table that is just large enough to be moved gives the same words as it does in the shipped module. Either way, a
/// wrong word that is planted in the module's bytes shows.
pub fn moved_or_not(target: &'static Target) -> Result<(), Failed> {
    let mut table = Vec::from_iter((0..257).map(|index| 0x1234_0000 + index * index));
    let entries = Vec::from_iter(table.iter().map(u32::to_string)).join(", ");
    let text = format!(
        "constant uint table[] = {{{entries}}};
         kernel void k(global uint *out) {{ out[get_global_id(0)] = table[get_global_id(0)]; }}"
    );
    let (spir, device) =
        (Source::new("table.cl", text).to_spir(&[])?.module, Device::open(target)?);
    let mut workers = [Worker::new(SHADER_TIME_LIMIT), keeping_tables(SHADER_TIME_LIMIT)];
    let mut artifact = workers[0].compile(&spir, &LibraryChoice::Own, Options::new(target))?;

    let words = artifact.code.as_chunks_mut().0;
    *words.iter_mut().find(|word| **word == table[100].to_le_bytes()).ok_or("no entry")? = [7; 4];
    table[100] = 0x0707_0707;
    let program = BuiltProgram::new(device, artifact);
    for worker in &mut workers {
        assert_eq!(run(worker, &program, table.len())?, table);
    }
    let is_lavapipe = Device::hardware_name(target)?.starts_with("llvmpipe");
    let is_said = device.caveat().is_some_and(|caveat| caveat.contains("moved into a buffer"));
    assert_eq!(is_said, is_lavapipe);
    Ok(())
}

/// `erfc` gives this CPU's bits from the module as it is shipped, at every row of its table of floats.
pub fn erfc_as_shipped(target: &'static Target) -> Result<(), Failed> {
    let text = "kernel void k(global float *out) {
        out[get_global_id(0)] = erfc(get_global_id(0) * 0x1p-8f - 1); }";
    let spir = Source::new("erfc.cl", text).to_spir(&[])?.module;
    let mut worker = keeping_tables(12 * SHADER_TIME_LIMIT);
    let [shader, cpu] = [Device::open(target)?, Device::host()?].map(|device| {
        let program = worker.build(&spir, &LibraryChoice::Own, device, Inlining::On)?;
        run(&mut worker, &program, 3072)
    });
    assert_eq!(shader?, cpu?);
    Ok(())
}
