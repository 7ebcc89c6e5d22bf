//! A launch entry sets the floating-point state that it needs, and restores its caller's.

use std::fs;
use std::process::Command;

use clforge_catalog::{Target, abi};
use clforge_compiler::{Error, Library, Options, Source, compile};
use clforge_runtime::{Device, qemu_command};
use clforge_toolchain::{Clang, Tool};
use libtest_mimic::{Failed, Trial};

use crate::on_target;

/// An inexact sum, a subnormal operand, a subnormal result and a division by zero, of the numbers in `entries.c`.
const KERNELS: &str = "
    void compute(global float *out, global const float *in) {
      vstore4((float4)(in[0] + in[1], in[2] * in[3], in[4] * in[1], in[0] / in[5]), 0, out);
    }
    kernel void plain(global float *out, global const float *in) { compute(out, in); }
    kernel void waits(global float *out, global const float *in) {
      barrier(CLK_GLOBAL_MEM_FENCE);
      compute(out, in);
    }";

pub fn trials() -> Vec<Trial> {
    let targets = ["x86-128", "aarch64", "riscv64"].map(|name| Target::named(name).unwrap());
    targets.map(|target| on_target("entries::float_state", target, float_state)).into()
}

fn float_state(target: &'static Target) -> Result<(), Failed> {
    let spir = Source::new("state.cl", KERNELS).to_spir(&[])?.module;
    for flush_subnormals in [false, true] {
        let options = Options { flush_subnormals, ..Options::new(target) };
        let compiled = compile(&spir, &Library::Own, &options);
        if flush_subnormals && !target.capabilities.can_flush_subnormals {
            assert!(matches!(compiled, Err(Error::Lacks { .. })));
        } else {
            let line = run_caller(target, &compiled?.code, flush_subnormals)?;
            assert_eq!(line, Some(0), "a line of entries.c, with flushing {flush_subnormals}");
        }
    }
    Ok(())
}

/// Links `entries.c` to the object, and gives its exit status.
fn run_caller(
    target: &'static Target,
    object: &[u8],
    flushes: bool,
) -> Result<Option<i32>, Failed> {
    let source = include_str!("entries.c").replace("#include \"clforge.h\"", "#line 4");
    let options = format!(
        "--target={} {} -DFLUSHES={} -x c -O1 -ffreestanding -fno-stack-protector -c -o - -",
        target.triple,
        target.clang_options.join(" "),
        u8::from(flushes)
    );
    let caller =
        Clang::find()?.run(options.split(' '), (abi::HEADER.to_owned() + &source).as_bytes())?;
    let folder = tempfile::tempdir()?;
    let [main, kernels, program] = ["main.o", "k.o", "main"].map(|name| folder.path().join(name));
    fs::write(&main, caller.stdout)?;
    fs::write(&kernels, object)?;
    Tool::lld()?.run([&*main, &kernels, "-static".as_ref(), "-o".as_ref(), &program], b"")?;

    if Device::hardware(target).is_ok() {
        return Ok(Command::new(program).status()?.code());
    }
    Ok(qemu_command(target)?.arg(program).status()?.code())
}
