//! Kernels whose work-items return early, or that have very many branches.

use clforge_catalog::Target;
use clforge_compiler::{Emit, Inlining, Library, Options, Source, compile};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;

use super::bytes;
use super::compare::{all_vector, compare};
use super::remarks::remarks;

const ITEMS: u64 = 192;

fn launch(kernel: &str, outputs: usize, bound: u32) -> Launch {
    Launch::new(
        kernel,
        NdRange { local: Some([64, 1, 1]), ..NdRange::linear(ITEMS) },
        vec![
            Argument::Output(4 * outputs * ITEMS as usize),
            Argument::input(bytes(1, 4 * ITEMS as usize)),
            Argument::Value(bound.to_le_bytes().into()),
        ],
    )
}

fn kernel(name: &str, body: &str) -> String {
    format!(
        "kernel void {name}(global uint *out, global const uint *in, uint n) {{
           local uint tile[64];
           size_t i = get_global_id(0), l = get_local_id(0);
           uint x = in[i];
           {body}
         }}\n"
    )
}

/// Some work-items return before a barrier that the others reach. The driver's tests check the scalar code's values.
pub(super) fn returns_before_barriers(target: &'static Target) -> Result<(), Failed> {
    let exchange = "tile[l] = x; barrier(CLK_LOCAL_MEM_FENCE); x = x * x + tile[l & 48]; barrier(CLK_LOCAL_MEM_FENCE);";
    let bodies = [
        format!("if (i >= n) return; {exchange} out[i] = x;"),
        format!(
            "if (l % 16 && x % 3 == 0) return; {exchange} if (l % 16 > n % 16) return; {exchange} out[i] = x;"
        ),
        format!("for (size_t at = i; at < 4 * n; at += {ITEMS}) {{ {exchange} out[at] = x; }}"),
    ];
    let names = ["bound", "twice", "looped"];
    let source =
        String::from_iter(names.iter().zip(&bodies).map(|(name, body)| kernel(name, body)));
    let launches = names.iter().flat_map(|name| [1, 64, 101, 192].map(|n| launch(name, 4, n)));
    let launches = Vec::from_iter(launches);
    all_vector(&launches, &compare(target, &source, &launches)?)
}

/// Ids are compared with 64-bit bounds of any size, and indices are clamped in lanes that are running and in others.
pub(super) fn bounds(target: &'static Target) -> Result<(), Failed> {
    let bounds = ["(long)(int)n", "(long)n << 32", "LONG_MIN + n", "(long)n"];
    let tests = bounds.into_iter().flat_map(|bound| {
        let each = move |it| {
            [
                format!("l {it} {bound}"),
                format!("{bound} {it} (long)l"),
                format!("i - 9 {it} {bound}"),
            ]
        };
        ["<", ">=", "=="].into_iter().flat_map(each)
    });
    let sum = String::from_iter(tests.map(|test| format!("x = x * 3 + ({test});")));
    let rim = "int at = l, low = n % 20, high = 63 - n % 3;
        if (at >= 1 && at < 63 && at >= low) x = tile[max(at - 1, low)] - 3 * tile[min(at + 1, high)];";
    let (names, wait) = (["ids", "rim"], "tile[l] = x; barrier(CLK_LOCAL_MEM_FENCE);");
    let source = String::from_iter(
        names
            .iter()
            .zip([&*sum, rim])
            .map(|(name, body)| kernel(name, &format!("{wait} {body} out[i] = x;"))),
    );
    let launches = names
        .iter()
        .flat_map(|name| [0, 1, 7, 8, 16, 37, 63, 64, u32::MAX].map(|n| launch(name, 1, n)));
    let launches = Vec::from_iter(launches);
    all_vector(&launches, &compare(target, &source, &launches)?)
}

/// The vectoriser's limits admit a long sequence of branches, whose code grows linearly. They stop a kernel whose code
/// would grow quadratically, and one that is simply too long.
pub(super) fn many_branches(target: &'static Target) -> Result<(), Failed> {
    let returns = |count| {
        String::from_iter((0..count).map(|j| {
            format!(
                "x = x * 5 + {j}; if (x % 128 == 3) {{ out[i + {}] = x; return; }}\n",
                ITEMS * j
            )
        }))
    };
    let arms = (0..80).map(|j| format!("if (x % 900 < {j} * 10) x = x * x + in[i] / {};", j + 3));
    let chain = Vec::from_iter(arms).join("\nelse ");
    let repeated = |body: &str| format!("for (uint r = 0; r < n; r++) {{ {body} }}");
    for (body, is_too_large) in [
        (returns(100), false),
        (repeated(&chain), false),
        (returns(600), true),
        (repeated(&returns(150)), true),
    ] {
        let source = kernel("k", &format!("{body} out[i] = x;"));
        compare(target, &source, &[launch("k", 600, 3)])?;
        let remark = remarks(target, &source)?;
        assert_eq!(remark.contains("too large"), is_too_large, "{remark}");
    }
    Ok(())
}

/// A sum that runs through twice the barriers takes about twice the code.
pub(super) fn many_barriers(target: &'static Target) -> Result<(), Failed> {
    let source = |count: usize| {
        let steps = (0..count).map(|j| {
            format!(
                "tile[{} + l % 32] = x; barrier(CLK_LOCAL_MEM_FENCE); x = x * 3 + tile[{}];",
                j % 2 * 32,
                j % 2 * 32 + j % 31
            )
        });
        kernel("k", &format!("x = in[l % 32]; {} out[i] = x;", String::from_iter(steps)))
    };
    let lines = |count| -> Result<usize, Failed> {
        let spir = Source::new("barriers.cl", source(count)).to_spir(&[])?.module;
        let options = Options { emit: Emit::Ir, ..Options::new(target) };
        Ok(String::from_utf8(compile(&spir, &Library::Own, &options)?.code)?.lines().count())
    };
    let (short, long) = (lines(40)?, lines(80)?);
    assert!(2 * long < 5 * short, "{short} lines of IR became {long}");

    let input: Vec<u32> = bytemuck::pod_collect_to_vec(&bytes(1, 4 * 32));
    let sums = (0..40).fold(input, |x, j| {
        Vec::from_iter(x.iter().map(|own| own.wrapping_mul(3).wrapping_add(x[j % 31])))
    });
    let spir = Source::new("barriers.cl", source(40)).to_spir(&[])?.module;
    let mut worker = Worker::new(4 * DEFAULT_TIME_LIMIT);
    let program = worker.build(&spir, &LibraryChoice::Own, Device::open(target)?, Inlining::On)?;
    let output = &worker.run(&program, launch("k", 1, 0))?[0];
    assert_eq!(bytemuck::pod_collect_to_vec::<_, u32>(output), sums.repeat(ITEMS as usize / 32));
    Ok(())
}
