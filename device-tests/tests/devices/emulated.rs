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

/// Under AVX2 each read is a masked load. Some of the lanes that the mask leaves out are past the end of the buffer.
const MASKED: &str = "kernel void k(global long *out, global const char *in, int count) {
    size_t i = get_global_id(0);
    long sum = 0;
    #define ADD(type, from) if (i + from < count / sizeof(type)) sum += convert_long_sat(((global const type *)in)[i + from]);
    ADD(int, 3) ADD(float, 77) ADD(long, 1) ADD(double, 38)
    out[i] = sum;
  }";

/// Under AVX2 the last 16 bytes of the buffer are read with VINSERTF128.
const HALVES: &str = "kernel void k(global float8 *out, global const float4 *in, int count) {
    *out = (float8)(in[count / 32] * 3, in[count / 16 - 1]) / 7;
  }";

pub fn trials() -> Vec<Trial> {
    let trial = |target: &'static Target| {
        Trial::ignorable_test(format!("emulated::{target}"), move || {
            match Device::emulated(target) {
                Ok(device) if device.isa.register_bits < target.register_bits.min(256) => {
                    Ok(Completion::ignored_with("qemu-x86_64 is too old for AVX2"))
                }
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
    let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
    let mut run = |source, device, items, arguments| {
        let spir = Source::new("k.cl", source).to_spir(&[]).unwrap().module;
        let program = worker.build(&spir, &LibraryChoice::Own, device, Inlining::On)?;
        let range = NdRange { local: Some([32, 1, 1]), ..NdRange::linear(items) };
        worker.run(&program, Launch::new("k", range, arguments))
    };
    let (host, output) = (Device::host()?, || vec![Argument::Output(4 * 64)]);
    assert_eq!(run(KERNEL, emulated, 64, output())?, run(KERNEL, host, 64, output())?);
    assert!(matches!(run(KERNEL, emulated, 128, output()), Err(Failure::Fault(_))));

    let reading = |count: i32| {
        let input = Vec::from_iter((0..512).map(|i| if i % 4 == 3 { 0x42 } else { (i * 7) as u8 }));
        vec![
            Argument::Output(8 * 160),
            Argument::input(input),
            Argument::Value(count.to_ne_bytes().into()),
        ]
    };
    for kernel in [MASKED, HALVES] {
        assert_eq!(
            run(kernel, emulated, 160, reading(512))?,
            run(kernel, host, 160, reading(512))?
        );
        assert!(matches!(run(kernel, emulated, 160, reading(528)), Err(Failure::Fault(_))));
    }
    Ok(())
}
