//! A program or a launch that is outside the Vulkan subset gets an error that names the cause.

use clforge_catalog::Target;
use clforge_compiler::{Emit, Inlining, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, Failure, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;

use super::{compile, vulkan};

/// Each program, and what its error must name.
const PROGRAMS: [(&str, &str); 11] = [
    (
        "kernel void k(global float4 *p, read_only image2d_t i) { *p = read_imagef(i, (int2)0); }",
        "read_imagef(",
    ),
    ("kernel void k(read_only image3d_t unused) {}", "image3d_t, which k takes"),
    ("kernel void k(sampler_t unused) {}", "sampler_t, which k takes"),
    (
        "kernel void k(global int *p) { *p = sub_group_reduce_add(*p); }",
        "sub_group_reduce_add(int)",
    ),
    ("kernel void k(global long *p) { atom_inc(p); }", "atom_inc("),
    ("kernel void k() { printf(\"%d\", 1); }", "printf"),
    ("global int total; kernel void k(global int *p) { *p = total++; }", "variable such as total"),
    (
        "constant int a = 1, b = 2; constant int *constant both[] = {&a, &b};
         kernel void k(global int *p) { *p = *both[*p]; }",
        "an address, such as both",
    ),
    (
        "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } kernel void k(global int *p) { *p = fib(*p); }",
        "the function fib",
    ),
    ("kernel void k(global int *p) { int a[20000]; a[p[0]] = 1; *p = a[p[1]]; }", "80000 bytes"),
    (
        "#include <clforge_shader.h>\nkernel void k(global float *p) { *p = clforge_ddx(p[get_global_id(0)]); }",
        "fragment shader",
    ),
];

fn is_refusal<T>(outcome: Result<T, Failure>, named: &str) -> Result<(), Failed> {
    match outcome {
        Err(Failure::Skipped(message)) if message.contains(named) => Ok(()),
        other => Err(format!("wanted a refusal of `{named}`, and got {:?}", other.err()).into()),
    }
}

pub fn compiler_refuses() -> Result<(), Failed> {
    PROGRAMS.into_iter().try_for_each(|(text, named)| {
        is_refusal(compile(&Source::new("beyond.cl", text), vulkan(), Emit::Object), named)
    })
}

pub fn runtime_refuses(target: &'static Target) -> Result<(), Failed> {
    let text = "#include <clforge_shader.h>
        kernel void k(global int *p, local int *shared) { p[get_global_id(0) + 1] = *shared = 1; }
        kernel void shade() { clforge_discard(); }";
    let spir = Source::new("limits.cl", text).to_spir(&[])?.module;
    let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
    let program = worker.build(&spir, &LibraryChoice::Own, Device::open(target)?, Inlining::On)?;
    let launch = |items, bytes, local_bytes| {
        Launch::new(
            "k",
            NdRange { local: Some([items, 1, 1]), ..NdRange::linear(items) },
            vec![Argument::Output(bytes), Argument::Local(local_bytes)],
        )
    };
    assert_eq!(worker.run(&program, launch(1, 8, 4))?[0][4..], [1, 0, 0, 0]);
    is_refusal(worker.run(&program, launch(4096, 8, 4)), "4096 work-items")?;
    is_refusal(worker.run(&program, launch(1, 8, 1 << 20)), "1048576 bytes of local memory")?;
    let shade = Launch::new("shade", NdRange::linear(1), Vec::new());
    is_refusal(worker.run(&program, shade), "shade is a fragment shader")?;
    let overrun = worker.run(&program, launch(1, 4, 4));
    assert!(matches!(overrun, Err(Failure::Fault(message)) if message.contains("argument 0")));
    Ok(())
}
