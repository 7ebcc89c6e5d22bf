//! Checks the code with lld and llvm-mc, as LLVM's code generator accepts instructions that a GPU does not have.

use std::path::Path;

use clforge_catalog::Target;
use clforge_catalog::image::{ChannelType, Layout, PixelFormat, Shape};
use clforge_compiler::{Emit, Inlining, Options, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange, has_amd_descriptor};
use clforge_toolchain::Tool;
use libtest_mimic::Failed;

use super::calls;
use crate::codegen::for_each_program;

fn assemble(target: &Target, text: &[u8]) -> Result<Vec<u8>, Failed> {
    let options = ["-triple", target.triple, "-mcpu", target.cpu, "-filetype=obj", "-o", "-"];
    Ok(Tool::llvm("llvm-mc", "CLFORGE_LLVM_MC")?.run(options, text)?.stdout)
}

fn link(object: &[u8]) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let [input, output] = ["kernels.o", "kernels.so"].map(|name| folder.path().join(name));
    std::fs::write(&input, object)?;
    let options = ["-shared", "--no-undefined", "-o"].map(Path::new);
    Tool::lld()?.run(options.into_iter().chain([&*output, &*input]), b"")?;
    Ok(())
}

/// The builtins' assembly assembles and links. So does that of the `__ockl_image_` functions, and their object links too.
pub fn accepts(target: &'static Target) -> Result<(), Failed> {
    let assembly = Options { emit: Emit::Assembly, ..Options::new(target) };
    for_each_program(assembly, |artifact| link(&assemble(target, &artifact.code)?))?;

    let spir = calls::program(&calls::sample(calls::declared()?), false)?;
    let mut worker = Worker::new(10 * DEFAULT_TIME_LIMIT);
    link(&assemble(target, &worker.compile(&spir, &LibraryChoice::Own, assembly)?.code)?)?;
    link(&worker.compile(&spir, &LibraryChoice::Own, Options::new(target))?.code)
}

/// `lgamma` of a `double16` compiles. Unless it is scalarised first, gfx900 runs out of registers.
pub fn wide_vectors(target: &'static Target) -> Result<(), Failed> {
    let text =
        "kernel void k(global double16 *p) { p[get_global_id(0)] = lgamma(p[get_global_id(0)]); }";
    let spir = Source::new("wide.cl", text).to_spir(&[])?.module;
    let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
    link(&worker.compile(&spir, &LibraryChoice::Own, Options::new(target))?.code)
}

/// The runtime's format numbers are the assembler's, which knows the buffer formats by name. Images use those numbers
/// too. Without this test, the model and the runtime could agree on a wrong one.
pub fn formats(target: &'static Target) -> Result<(), Failed> {
    let text = "#include <clforge_ockl.h>
        kernel void k(global uint *out, read_only image1d_buffer_t image) { *out = clforge_descriptor(image)[3]; }";
    let spir = Source::new("format.cl", text).to_spir(&[])?.module;
    let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
    let program = worker.build(&spir, &LibraryChoice::Own, Device::open(target)?, Inlining::On)?;

    let (mut by_number, mut by_name) = (String::new(), String::new());
    let layouts = PixelFormat::all().map(|format| Layout::new(Shape::D1Buffer, format));
    for layout in layouts.filter(|layout| layout.validate().is_ok() && has_amd_descriptor(layout)) {
        let image = Argument::Image { layout, pixels: vec![0; layout.size()], read_back: false };
        let arguments = vec![Argument::Output(4), image];
        let launch = Launch::new("k", NdRange::linear(1), arguments);
        let field =
            u32::from_le_bytes(worker.run(&program, launch)?[0][..].try_into()?) >> 12 & 127;

        let PixelFormat { order, channel_type } = layout.format;
        let bits =
            vec![(8 * channel_type.storage().size()).to_string(); order.channels()].join("_");
        let kind = match channel_type {
            ChannelType::UnormInt8 | ChannelType::UnormInt16 => "UNORM",
            ChannelType::SnormInt8 | ChannelType::SnormInt16 => "SNORM",
            ChannelType::HalfFloat | ChannelType::Float => "FLOAT",
            _ if channel_type.color().is_signed() => "SINT",
            _ => "UINT",
        };
        // On gfx9 an instruction has the two parts in the other order.
        let (number, name) = match target.amd_generation() {
            9 => (
                field >> 3 | (field & 7) << 4,
                format!("BUF_DATA_FORMAT_{bits}, BUF_NUM_FORMAT_{kind}"),
            ),
            _ => (field, format!("BUF_FMT_{bits}_{kind}")),
        };
        by_number += &format!("tbuffer_load_format_x v0, off, s[0:3], s4 format:{number}\n");
        by_name += &format!("tbuffer_load_format_x v0, off, s[0:3], s4 format:[{name}]\n");
    }
    assert!(by_name.lines().count() > 60);
    assert!(assemble(target, by_number.as_bytes())? == assemble(target, by_name.as_bytes())?);
    Ok(())
}
