//! The integer operations that the back end builds from others.

use clforge_catalog::Target;
use clforge_compiler::{Emit, Inlining, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_ir::Machine;
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use regex::Regex;

/// Pairs of numbers of all lengths. Estimates are worst beside a power of two, and a quotient is nearest to wrong where
/// the remainder is least or greatest.
fn operands() -> Vec<[u64; 2]> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let of_length = |spare| {
        let (ones, top) = (u64::MAX >> spare, 1_u64 << (63 - spare));
        [top, top | 1, ones, top | random.random::<u64>() & ones]
    };
    let numbers = Vec::from_iter((0..64).flat_map(of_length));
    let pairs = numbers.iter().flat_map(|&a| numbers.iter().map(move |&b| (a, b)));
    let near_multiples = |(a, b): (u64, u64)| {
        let multiple = a - a % b;
        [[a, b], [multiple, b], [multiple.wrapping_sub(1), b], [a.wrapping_neg(), b.wrapping_neg()]]
    };
    // The signed quotient of these overflows.
    pairs.flat_map(near_multiples).filter(|&pair| pair != [1 << 63, u64::MAX]).collect()
}

pub fn long_division(target: &'static Target) -> Result<(), Failed> {
    const KERNEL: &str = "kernel void k(global ulong8 *y, global const ulong2 *x) {
      ulong a = x[get_global_id(0)].x, b = x[get_global_id(0)].y;
      long c = a, d = b;
      y[get_global_id(0)] = (ulong8)(a / b, a % b, c / d, c % d, a / 10, a % 1000000007, c / -3, c % 7);
    }";
    let operands = operands();
    let buffers =
        [(vec![0; 64 * operands.len()], true), (bytemuck::cast_slice(&operands).into(), false)];
    let arguments =
        buffers.map(|(bytes, read_back)| Argument::Buffer { bytes, alignment: 64, read_back });
    let launch = Launch::new("k", NdRange::linear(operands.len() as u64), arguments.into());

    let (mut worker, device) = (Worker::new(DEFAULT_TIME_LIMIT), Device::open(target)?);
    let spir = Source::new("k.cl", KERNEL).to_spir(&[])?.module;
    let program = worker.build(&spir, &LibraryChoice::Own, device, Inlining::On)?;
    let results = worker.run(&program, launch)?.swap_remove(0);
    assert_eq!(results.len(), 64 * operands.len());
    for ([a, b], bytes) in operands.into_iter().zip(results.chunks(64)) {
        let (c, d) = (a.cast_signed(), b.cast_signed());
        let [q, r, third, rest] = [c / d, c % d, c / -3, c % 7].map(i64::cast_unsigned);
        let expected = [a / b, a % b, q, r, a / 10, a % 1_000_000_007, third, rest];
        assert_eq!(bytemuck::pod_read_unaligned::<[u64; 8]>(bytes), expected, "of {a} and {b}");
    }
    Ok(())
}

/// NVIDIA's driver 580 runs LLVM's InstCombine with no legal integer widths, and then mistranslates some of what that
/// makes. This repeats the first step, so it needs no GPU.
pub fn survive_instcombine() -> Result<(), Failed> {
    let text = include_str!("../../../cases/operations_that_drivers_combine.cl");
    let ir =
        String::from_utf8(super::compile(&Source::new("k.cl", text), super::vulkan(), Emit::Ir)?)?;
    let ir = Regex::new("(?m)^target datalayout.*")?.replace(&ir, "");
    let context = clforge_ir::context();
    let module = clforge_ir::parse_text(&context, ir.as_bytes())?;
    let round = "instcombine<no-verify-fixpoint>,early-cse,simplifycfg";
    Machine::for_spir()?.run(&module, &format!("function({round},{round})"))?;

    let combined = String::from_utf8(clforge_ir::text(&module))?;
    let mistranslated = Regex::new(
        r"(?m)trunc .*i64 \S+ to i1$|\.sat\.i64|(bswap|ctpop)\.i(8|16)|(div|rem) .*i64|icmp s\w\w i(3[3-9]|[45]\d|6[0-3]) ",
    )?;
    let found = Vec::from_iter(mistranslated.find_iter(&combined).map(|each| each.as_str()));
    assert!(found.is_empty(), "the driver would get these wrong: {found:?}");
    Ok(())
}
