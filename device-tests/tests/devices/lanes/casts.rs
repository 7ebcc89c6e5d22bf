//! A cast or a conversion that is out of range has one value, in vector code, in scalar code and as a constant.

use clforge_catalog::{Kernel, Scalar, Target, Vectorization};
use clforge_compiler::{Inlining, Options, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::{Completion, Failed};

use super::compare::{Built, with_probe};

/// The work-items of a launch, each of which has one of the operands.
const ITEMS: usize = 64;
/// A cast whose operand is a constant in every other work-item.
const WITH_A_CONSTANT: &str = "(T)(i & 1 ? 0x1p70f : (float)x)";

/// What a cast gives if its operand is NaN or out of range.
#[derive(Clone, Copy)]
enum Overflow {
    /// The least signed integer.
    Least,
    /// The nearest integer, and 0 for NaN.
    Saturates,
}

/// The table of docs/vectorising.md, by the baseline target of each family of CPUs.
const DOCUMENTED: [(&str, Overflow); 3] = [
    ("x86-128", Overflow::Least),
    ("aarch64", Overflow::Saturates),
    ("riscv64", Overflow::Saturates),
];

/// The 64 operands of the casts, which lie around the limits of the integer types.
fn numbers() -> Vec<f32> {
    let limits = [7, 8, 15, 16, 31, 32, 63, 64].map(|power| 2_f32.powi(power));
    let near = limits.into_iter().flat_map(|limit| [limit.next_down(), limit, 1.5 * limit]);
    let others = [0.0, 0.75, 1.5, 300.25, 1e10, 1e30, f32::INFINITY, f32::NAN];
    near.chain(others).flat_map(|x| [x, -x]).collect()
}

/// What docs/vectorising.md says that a cast gives, as the bits of a `long`.
fn cast(x: f64, to: Scalar, overflow: Overflow) -> i64 {
    let (bits, is_signed) = (to.bits().max(32), to.is_signed() || to.bits() < 32);
    let (least, whole) = (-1_i128 << (bits - 1), x as i128);
    let range = if is_signed { least..-least } else { 0..-2 * least };
    let wide = match overflow {
        Overflow::Least if x.is_nan() || !(least..range.end).contains(&whole) => least,
        Overflow::Least => whole,
        Overflow::Saturates => whole.clamp(range.start, range.end - 1),
    };
    let unused = 128 - to.bits();
    if to.is_signed() {
        (wide << unused >> unused) as i64
    } else {
        ((wide << unused) as u128 >> unused) as i64
    }
}

/// Rounds a float to the nearest half. The result must not be subnormal.
fn round_to_half(x: f32) -> f32 {
    let rounded = f32::from_bits((x.to_bits() + 0xfff + (x.to_bits() >> 13 & 1)) & !0x1fff);
    if rounded.abs() > 65504.0 { x * f32::INFINITY } else { rounded }
}

/// Casts, whose values the manual gives. In each form, `T` is an integer type and `F` the type of `x`.
pub(super) fn casts(target: &'static Target) -> Result<Completion, Failed> {
    let family = DOCUMENTED.into_iter().find(|(name, _)| *name == target.baseline().name);
    let (_, overflow) = family.ok_or("the manual does not say what this CPU's casts give")?;
    compare_forms(target, &["(T)x", WITH_A_CONSTANT], |form, item, x, to| {
        let x = if form == WITH_A_CONSTANT && item % 2 == 1 { 2_f64.powi(70) } else { x.into() };
        Some(cast(x, to, overflow))
    })
}

/// Conversions without `_sat`, which need only agree with themselves.
pub(super) fn conversions(target: &'static Target) -> Result<Completion, Failed> {
    let forms = ["convert_T(x)", "convert_T_rte(x)", "convert_T_rtn(x)", "convert_T4_rtp((F4)x).z"];
    compare_forms(target, &forms, |_, _, _, _| None)
}

/// A kernel that stores a form's value for each integer type. `head` goes before the block that does so.
fn kernel(name: &str, head: &str, from: Scalar, form: &str) -> String {
    let stores = integers().enumerate().map(|(row, to)| {
        let value = form.replace('T', to.name()).replace('F', from.name());
        format!("out[{} + i] = {value};", row * ITEMS)
    });
    format!(
        "kernel void {name}(global long *restrict out, global const float *restrict in, int n) {{
           size_t i = get_global_id(0); {head} {{ {from} x = in[i]; {} }} }}\n",
        String::from_iter(stores)
    )
}

fn integers() -> impl Iterator<Item = Scalar> {
    Scalar::ALL.into_iter().filter(|scalar| !scalar.is_float())
}

/// The kernels of `source` that are vectorised.
fn vectorised_in(target: &'static Target, source: &str) -> Result<Vec<String>, Failed> {
    let spir = Source::new("casts.cl", source).to_spir(&[])?.module;
    let options = Options { isa: Device::open(target)?.isa, ..Options::new(target) }
        .stopping_after("vectorize-work-items")?;
    let kernels =
        Worker::new(4 * DEFAULT_TIME_LIMIT).compile(&spir, &LibraryChoice::Own, options)?.kernels;
    let is_vector =
        |kernel: &Kernel| matches!(kernel.vectorization, Some(Vectorization::Vector { .. }));
    Ok(kernels.into_iter().filter(is_vector).map(|kernel| kernel.name).collect())
}

/// Runs each form from each floating-point type, in one wide work-group and in work-groups of one work-item. `right` may
/// know the value of a form in a work-item. A form that is never vectorised makes the test a skip.
fn compare_forms(
    target: &'static Target,
    forms: &[&str],
    right: impl Fn(&str, usize, f32, Scalar) -> Option<i64>,
) -> Result<Completion, Failed> {
    let sources = [Scalar::Half, Scalar::Float, Scalar::Double].into_iter();
    let all = Vec::from_iter(sources.flat_map(|from| forms.iter().map(move |&form| (from, form))));
    // A straight kernel has no masks, and leaves a short row to scalar code. One with a loop has masks.
    let [straight, looped] = ["", "for (int r = 0; r < n; r++, out += 512)"].map(|head| {
        let numbered = all.iter().enumerate();
        let kernels = numbered.map(|(n, &(from, form))| kernel(&format!("k{n}"), head, from, form));
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".to_owned() + &String::from_iter(kernels)
    });
    let vectorised = vectorised_in(target, &straight)?;
    let mut straight = Built::new(target, &straight, Inlining::On)?;
    let mut looped = Built::new(target, &with_probe(&looped)?, Inlining::On)?;

    let (numbers, integers, mut only_scalar) = (numbers(), Vec::from_iter(integers()), Vec::new());
    for (n, &(from, form)) in all.iter().enumerate() {
        let launch = |size: usize| {
            Launch::new(
                format!("k{n}"),
                NdRange { local: Some([size as u64, 1, 1]), ..NdRange::linear(ITEMS as u64) },
                vec![
                    Argument::Output(8 * ITEMS * integers.len()),
                    Argument::input(bytemuck::cast_slice(&numbers).to_vec()),
                    Argument::Value(1_i32.to_le_bytes().into()),
                ],
            )
        };
        let (wide, is_vector) = looped.run_probed(launch(ITEMS))?;
        if !is_vector && !vectorised.contains(&format!("k{n}")) {
            only_scalar.push(format!("`{form}` of {from}"));
        }
        for (shape, outputs) in [
            ("straight", [straight.run(launch(ITEMS))?, straight.run(launch(1))?]),
            ("looped", [wide, looped.run_probed(launch(1))?.0]),
        ] {
            let [wide, single] =
                outputs.map(|bytes| bytemuck::pod_collect_to_vec::<_, i64>(&bytes));
            for (at, (wide, single)) in wide.into_iter().zip(single).enumerate() {
                let (to, item) = (integers[at / ITEMS], at % ITEMS);
                let x =
                    if from == Scalar::Half { round_to_half(numbers[item]) } else { numbers[item] };
                let expected = right(form, item, x, to).unwrap_or(single);
                assert_eq!([wide, single], [expected; 2], "{shape} `{form}` of {from} {x} to {to}");
            }
        }
    }
    assert!(only_scalar.len() < all.len(), "no kernel was vectorised");
    Ok(match only_scalar.is_empty() {
        true => Completion::Completed,
        false => Completion::ignored_with(format!(
            "the other forms agree, but {target} has no vector code for {}",
            only_scalar.join(", ")
        )),
    })
}
