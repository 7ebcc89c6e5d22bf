//! A cast or a conversion that is out of range has one value, in vector code, in scalar code and as a constant.

use std::fmt::Write;

use clforge_catalog::{Arch, Scalar, Target};
use clforge_compiler::{Inlining, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;

/// Each is exact in float. There are 64 with their negatives.
fn numbers() -> Vec<f32> {
    let limits = [7, 8, 15, 16, 31, 32, 63, 64].map(|power| 2_f32.powi(power));
    let near = limits.into_iter().flat_map(|limit| [limit.next_down(), limit, 1.5 * limit]);
    let others = [0.0, 0.75, 1.5, 300.25, 1e10, 1e30, f32::INFINITY, f32::NAN];
    near.chain(others).flat_map(|x| [x, -x]).collect()
}

/// What docs/vectorising.md says that a cast gives, as the bits of a `long`.
fn cast(x: f64, to: Scalar, arch: Arch) -> i64 {
    let (bits, is_signed) = (to.bits().max(32), to.is_signed() || to.bits() < 32);
    let (least, whole) = (-1_i128 << (bits - 1), x as i128);
    let range = if is_signed { least..-least } else { 0..-2 * least };
    let wide = match arch {
        Arch::X86 => {
            if x.is_nan() || !(least..range.end).contains(&whole) {
                least
            } else {
                whole
            }
        }
        _ => whole.clamp(range.start, range.end - 1),
    };
    let unused = 128 - to.bits();
    if to.is_signed() {
        (wide << unused >> unused) as i64
    } else {
        ((wide << unused) as u128 >> unused) as i64
    }
}

/// Of a number that is not subnormal in half.
fn round_to_half(x: f32) -> f32 {
    let rounded = f32::from_bits((x.to_bits() + 0xfff + (x.to_bits() >> 13 & 1)) & !0x1fff);
    if rounded.abs() > 65504.0 { x * f32::INFINITY } else { rounded }
}

pub(super) fn out_of_range(target: &'static Target) -> Result<(), Failed> {
    const ITEMS: usize = 64;
    let integers = Vec::from_iter(Scalar::ALL.into_iter().filter(|scalar| !scalar.is_float()));
    let forms = [
        "(T)x",
        "(T)(i & 1 ? 0x1p70f : (float)x)",
        "convert_T(x)",
        "convert_T_rte(x)",
        "convert_T_rtn(x)",
        "convert_T4_rtp((F4)x).z",
    ];
    let (mut source, mut kernels) =
        ("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".to_owned(), Vec::new());
    // Only the main targets have their conversions built for other tests too.
    let forms = if target.is_main { &forms[..] } else { &forms[..2] };
    for from in [Scalar::Half, Scalar::Float, Scalar::Double] {
        for (index, form) in forms.iter().enumerate() {
            let stores = integers.iter().enumerate().map(|(row, to)| {
                let value = form.replace('T', to.name()).replace('F', from.name());
                format!("out[{} + i] = {value};", row * ITEMS)
            });
            // LLVM's vectoriser takes the first, and clforge's own the second.
            let stores = String::from_iter(stores);
            for (name, head) in
                [("straight", ""), ("looped", "for (int r = 0; r < n; r++, out += 512)")]
            {
                let name = format!("{name}_{from}_{index}");
                writeln!(
                    source,
                    "kernel void {name}(global long *restrict out, global const float *restrict in, int n) {{
                       size_t i = get_global_id(0); {head} {{ {from} x = in[i]; {stores} }} }}"
                )?;
                kernels.push((name, from, index));
            }
        }
    }

    let (device, mut worker) = (Device::open(target)?, Worker::new(4 * DEFAULT_TIME_LIMIT));
    let spir = Source::new("casts.cl", source).to_spir(&[])?.module;
    let (program, numbers) =
        (worker.build(&spir, &LibraryChoice::Own, device, Inlining::On)?, numbers());
    for (name, from, form) in kernels {
        let [wide, single] = [ITEMS as u64, 1].map(|size| {
            let launch = Launch {
                kernel: name.clone(),
                range: NdRange { local: Some([size, 1, 1]), ..NdRange::linear(ITEMS as u64) },
                arguments: vec![
                    Argument::Output(8 * ITEMS * integers.len()),
                    Argument::input(bytemuck::cast_slice(&numbers).to_vec()),
                    Argument::Value(1_i32.to_le_bytes().into()),
                ],
            };
            worker
                .run(&program, launch)
                .map(|outputs| bytemuck::pod_collect_to_vec::<_, i64>(&outputs[0]))
        });
        for (at, (wide, single)) in wide?.into_iter().zip(single?).enumerate() {
            let (to, mut x) = (integers[at / ITEMS], numbers[at % ITEMS]);
            assert_eq!(wide, single, "{name} of {x} to {to}, in vector and in scalar code");
            if from == Scalar::Half {
                x = round_to_half(x);
            }
            if form < 2 {
                let x = if form == 1 && at % 2 == 1 { 2_f64.powi(70) } else { x.into() };
                assert_eq!(wide, cast(x, to, target.arch), "{name} of {x} to {to}");
            }
        }
    }
    Ok(())
}
