//! Operations that a CPU's code generator turns into calls of a runtime library link, and give the right results.

use bytemuck::Pod;
use clforge_catalog::Target;
use clforge_compiler::{Inlining, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::{Failed, Trial};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::on_target;

pub fn trials() -> Vec<Trial> {
    let trials = |target| {
        [
            on_target("libcalls::integers", target, integers),
            on_target("libcalls::reals", target, reals),
            on_target("libcalls::math", target, math),
        ]
    };
    let targets = ["x86-128", "x86-256", "aarch64", "riscv64"];
    targets.into_iter().map(|name| Target::named(name).unwrap()).flat_map(trials).collect()
}

/// Evaluates each expression for each pair `a` and `b` of `ty`, which has the size of `T`. The results have that type.
fn evaluate<T: Pod>(
    target: &'static Target,
    ty: &str,
    expressions: &[&str],
    pairs: &[[T; 2]],
) -> Result<Vec<Vec<T>>, Failed> {
    let count = expressions.len();
    let stores = String::from_iter(expressions.iter().map(|each| format!("*out++ = {each};\n")));
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
         typedef {ty} T; typedef long long S; typedef long double Q;
         // Keeps LLVM from doing the operation in a narrower type.
         #define KEPT(type, x) ({{ volatile type kept = (x); kept; }})
         kernel void k(global T *out, global T *in) {{
           size_t i = get_global_id(0);
           T a = in[2 * i], b = in[2 * i + 1], second; int exponent;
           out += {count} * i;
           {stores}
         }}"
    );
    let spir = Source::new("libcalls.cl", source).to_spir(&["-w".into()])?.module;
    let mut worker = Worker::new(4 * DEFAULT_TIME_LIMIT);
    let program = worker.build(&spir, &LibraryChoice::Own, Device::open(target)?, Inlining::On)?;
    let arguments = vec![
        Argument::Output(size_of::<T>() * count * pairs.len()),
        Argument::input(bytemuck::cast_slice(pairs).to_vec()),
    ];
    let launch = Launch::new("k", NdRange::linear(pairs.len() as u64), arguments);
    let results = bytemuck::pod_collect_to_vec::<_, T>(&worker.run(&program, launch)?[0]);
    Ok(results.chunks(count).map(Vec::from).collect())
}

/// An expression in OpenCL C, and a function that computes its right value.
type Rule<T> = (&'static str, fn(T, T) -> T);

fn check<T: Pod + std::fmt::Debug>(
    target: &'static Target,
    ty: &str,
    rules: &[Rule<T>],
    pairs: &[[T; 2]],
) -> Result<(), Failed> {
    let expressions = Vec::from_iter(rules.iter().map(|rule| rule.0));
    for (&[a, b], results) in pairs.iter().zip(evaluate(target, ty, &expressions, pairs)?) {
        for ((expression, right), result) in rules.iter().zip(results) {
            // As text, all NaNs are equal and the two zeros are not.
            let [result, right] = [result, right(a, b)].map(|value| format!("{value:?}"));
            assert_eq!(result, right, "{expression} of {a:?} and {b:?}");
        }
    }
    Ok(())
}

fn integers(target: &'static Target) -> Result<(), Failed> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    // Runs of ones and of zeros are the operands for which long division misjudges a digit of the quotient.
    let mut number = || {
        let run = u128::MAX >> random.random_range(0..128) << random.random_range(0..128);
        let bits = [random.random(), run, !run][random.random_range(0..3)];
        (bits >> random.random_range(0..160_u32).saturating_sub(32)).max(1)
    };
    let pairs = Vec::from_iter((0..4000).map(|_| [number(), number()]));
    let rules: [Rule<u128>; _] = [
        ("a / b", |a, b| a / b),
        ("a % b", |a, b| a % b),
        ("(S)a / (S)b", |a, b| (a as i128).wrapping_div(b as i128) as u128),
        ("(S)a % (S)b", |a, b| (a as i128).wrapping_rem(b as i128) as u128),
        ("(ulong)a * 48271ULL % 2147483647ULL", |a, _| u128::from(a as u64) * 48271 % 2147483647),
        ("a * b >> b", |a, b| a.wrapping_mul(b) >> (b % 128)),
        ("__builtin_mul_overflow((S)a, (S)b, (S *)&second)", |a, b| {
            (a as i128).overflowing_mul(b as i128).1.into()
        }),
        ("as_uint((float)a)", |a, _| (a as f32).to_bits().into()),
        ("as_uint((float)(S)a)", |a, _| (a as i128 as f32).to_bits().into()),
        ("as_ulong((double)a)", |a, _| (a as f64).to_bits().into()),
        ("as_ulong((double)(S)a)", |a, _| (a as i128 as f64).to_bits().into()),
        ("(T)(half)KEPT(T, a % 2048)", |a, _| a % 2048),
        ("(S)KEPT(half, (half)-KEPT(S, a % 2048))", |a, _| (a % 2048).wrapping_neg()),
        ("(T)KEPT(__bf16, (__bf16)KEPT(T, a % 256))", |a, _| a % 256),
        ("(T)KEPT(Q, KEPT(__bf16, (int)a & 255))", |a, _| a % 256),
        ("(T)as_float((uint)a)", |a, _| f32::from_bits(a as u32) as u128),
        ("(S)as_float((uint)a)", |a, _| f32::from_bits(a as u32) as i128 as u128),
        ("(S)KEPT(double, (double)(S)a)", |a, _| a as i128 as f64 as i128 as u128),
        ("(T)KEPT(Q, (Q)(a >> 15))", |a, _| a >> 15),
        ("(S)KEPT(Q, (Q)((S)a >> 15))", |a, _| (a as i128 >> 15) as u128),
        ("(long)KEPT(Q, (Q)(long)a)", |a, _| a as i64 as u128),
        ("(ulong)KEPT(Q, (Q)(ulong)a)", |a, _| (a as u64).into()),
        ("(int)KEPT(Q, (Q)(int)a)", |a, _| a as i32 as u128),
        ("(uint)KEPT(Q, (Q)(uint)a)", |a, _| (a as u32).into()),
    ];
    check(target, "unsigned long long", &rules, &pairs)
}

fn real_pairs() -> Vec<[f64; 2]> {
    let special = [0.0, 1.0, 2.5, 0.1, 5e-324, 1e-40, f64::MAX, f64::INFINITY, f64::NAN];
    let special = Vec::from_iter(special.into_iter().flat_map(|x| [x, -x]));
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut pairs =
        Vec::from_iter(special.iter().flat_map(|&a| special.iter().map(move |&b| [a, b])));
    pairs.extend((0..500).map(|_| random.random::<[u64; 2]>().map(f64::from_bits)));
    pairs.extend((0..500).map(|_| [(); 2].map(|()| random.random_range(-9.0..9.0))));
    pairs
}

/// Checks `long double` through doubles. Binary128 has over twice the precision of a double, so rounding first to it and then
/// to double gives the correctly rounded double. The driver's tests compare all 128 bits with the C library's.
fn reals(target: &'static Target) -> Result<(), Failed> {
    let rules: [Rule<f64>; _] = [
        ("KEPT(Q, KEPT(Q, a) + b)", |a, b| a + b),
        ("KEPT(Q, KEPT(Q, a) - b)", |a, b| a - b),
        ("KEPT(Q, KEPT(Q, a) * b)", |a, b| a * b),
        ("KEPT(Q, KEPT(Q, a) / b)", |a, b| a / b),
        ("KEPT(Q, a) * b + KEPT(Q, -0.0)", |a, b| a * b),
        ("(float)KEPT(Q, a)", |a, _| (a as f32).into()),
        ("KEPT(Q, (float)a)", |a, _| (a as f32).into()),
        ("(half)KEPT(Q, a) == (half)a && KEPT(Q, (half)a) == (half)a", |a, _| (!a.is_nan()).into()),
        ("KEPT(Q, a) < b", |a, b| (a < b).into()),
        ("KEPT(Q, a) <= b", |a, b| (a <= b).into()),
        ("KEPT(Q, a) > b", |a, b| (a > b).into()),
        ("KEPT(Q, a) >= b", |a, b| (a >= b).into()),
        ("KEPT(Q, a) == b", |a, b| (a == b).into()),
        ("KEPT(Q, a) != b", |a, b| (a != b).into()),
        ("__builtin_isunordered(KEPT(Q, a), KEPT(Q, b))", |a, b| {
            a.partial_cmp(&b).is_none().into()
        }),
        ("KEPT(__bf16, KEPT(float, a))", |a, _| {
            let bits = (a as f32).to_bits();
            if a.is_nan() {
                a
            } else {
                f32::from_bits((bits + 0x7fff + (bits >> 16 & 1)) & !0xffff).into()
            }
        }),
    ];
    check(target, "double", &rules, &real_pairs())
}

/// Clang's own math functions give the bits of OpenCL's.
fn math(target: &'static Target) -> Result<(), Failed> {
    let mut equivalents = vec![
        ("__builtin_fmod(a, b)", "fmod(a, b)"),
        ("__builtin_round(a)", "round(a)"),
        ("__builtin_powi(a, (int)b)", "pown(a, (int)b)"),
        ("__builtin_ldexp(a, (int)b)", "ldexp(a, (int)b)"),
        ("__builtin_lround(a)", "(long)round(a)"),
        ("__builtin_frexp(a, &exponent) + exponent", "frexp(a, &exponent) + exponent"),
        ("__builtin_modf(a, &second) - second", "modf(a, &second) - second"),
        ("__builtin_elementwise_exp((float3)(a, b, 1)).y", "exp((float)b)"),
        ("__builtin_elementwise_sin((half)a)", "sin((half)a)"),
    ];
    if target.name != "x86-128" {
        equivalents.truncate(2);
    }
    let (pairs, expressions) =
        (real_pairs(), Vec::from_iter(equivalents.iter().flat_map(|&(a, b)| [a, b])));
    for (pair, results) in pairs.iter().zip(evaluate(target, "double", &expressions, &pairs)?) {
        for (equivalent, results) in equivalents.iter().zip(results.chunks(2)) {
            assert_eq!(
                format!("{:?}", results[0]),
                format!("{:?}", results[1]),
                "{equivalent:?} of {pair:?}"
            );
        }
        assert_eq!(format!("{:?}", results[0]), format!("{:?}", pair[0] % pair[1]));
    }
    Ok(())
}
