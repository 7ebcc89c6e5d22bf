//! Constant tables, which the compiler turns into code if they are large.

use std::time::Duration;

use clforge_catalog::Target;
use clforge_compiler::{Emit, Inlining, Options, Source};
use clforge_harness::Device;
use clforge_harness::worker::{BuiltProgram, Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;

use super::compile;

/// A program whose kernel `k` runs statements with the work-item's id `i`, and stores the `ulong` named `y`.
fn program(tables: &str, statements: &str) -> Source {
    let text = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
         {tables}
         kernel void k(global ulong *out) {{
           uint i = get_global_id(0); ulong y; {statements}; out[i] = y; }}"
    );
    Source::new("tables.cl", text)
}

/// The word at an index of a test's table.
fn word(index: u32) -> u32 {
    (index + 1).wrapping_mul(0x9e37_79b9).rotate_left(7)
}

/// The initialiser of a table with so many words, less the braces.
fn words(count: u32) -> String {
    Vec::from_iter((0..count).map(|index| word(index).to_string())).join(", ")
}

fn run(worker: &mut Worker, program: &BuiltProgram, items: usize) -> Result<Vec<u64>, Failed> {
    let (range, arguments) = (NdRange::linear(items as u64), vec![Argument::Output(8 * items)]);
    let outputs = worker.run(program, Launch::new("k", range, arguments))?;
    Ok(bytemuck::pod_collect_to_vec(&outputs[0]))
}

fn gives_a_cpus_bits(target: &'static Target, source: &Source, items: usize) -> Result<(), Failed> {
    let (spir, mut worker) = (source.to_spir(&[])?.module, Worker::new(DEFAULT_TIME_LIMIT));
    let [shader, cpu] = [Device::open(target)?, Device::host()?].map(|device| {
        let program = worker.build(&spir, &LibraryChoice::Own, device, Inlining::On)?;
        run(&mut worker, &program, items)
    });
    let wrong = shader?.into_iter().zip(cpu?).enumerate().find(|(_, (shader, cpu))| shader != cpu);
    assert_eq!(wrong, None, "the work-item, and its results on {target} and on this CPU");
    Ok(())
}

/// What a module has for its tables.
struct Cost {
    largest_array: usize,
    selects: usize,
}

fn cost(target: &'static Target, source: &Source) -> Result<Cost, Failed> {
    let text = String::from_utf8(compile(source, target, Emit::Assembly)?)?;
    let arrays = text.lines().filter_map(|line| line.split_once("OpConstantComposite"));
    // The first operand is the array's type.
    let lengths = arrays.map(|(_, operands)| operands.matches('%').count() - 1);
    Ok(Cost {
        largest_array: lengths.max().unwrap_or(0),
        selects: text.matches("OpSelect ").count(),
    })
}

/// A wrong word that is planted in the module's bytes shows, whether the table is code or an array.
pub fn run_as_shipped(target: &'static Target) -> Result<(), Failed> {
    let table = format!("constant uint table[] = {{{}}};", words(257));
    for (loads, is_array) in [(1_u32, false), (33, true)] {
        let terms = (0..loads).map(|load| format!("table[(i + {load}) % 257]"));
        let source = program(&table, &format!("y = {}", Vec::from_iter(terms).join(" ^ ")));
        assert_eq!(cost(target, &source)?.largest_array == 257, is_array, "with {loads} loads");

        let (spir, mut worker) = (source.to_spir(&[])?.module, Worker::new(DEFAULT_TIME_LIMIT));
        let mut artifact = worker.compile(&spir, &LibraryChoice::Own, Options::new(target))?;
        let mut code = artifact.code.as_chunks_mut().0.iter_mut();
        *code.find(|each| **each == word(100).to_le_bytes()).ok_or("no such word")? = [7; 4];
        let planted = |index: u32| if index == 100 { 0x0707_0707 } else { word(index) };
        let expected =
            |i: u32| u64::from((0..loads).fold(0, |all, load| all ^ planted((i + load) % 257)));
        let program = BuiltProgram::new(Device::open(target)?, artifact);
        assert_eq!(run(&mut worker, &program, 257)?, Vec::from_iter((0..257).map(expected)));
    }
    Ok(())
}

/// lavapipe compiles this kernel for several seconds, which must not count toward the time limit of its launch.
pub fn slow_to_compile(target: &'static Target) -> Result<(), Failed> {
    let table = format!("constant uint table[] = {{{}}};", words(1024));
    let terms = Vec::from_iter((0..16).map(|load| format!("table[(i + {load}) % 1024]")));
    let spir = program(&table, &format!("y = {}", terms.join(" ^ "))).to_spir(&[])?.module;
    let mut worker = Worker::new(Duration::from_secs(1)).with("MESA_SHADER_CACHE_DISABLE", "true");
    let program = worker.build(&spir, &LibraryChoice::Own, Device::open(target)?, Inlining::On)?;
    let expected = (0..16).fold(0, |all, load| all ^ word(load));
    assert_eq!(run(&mut worker, &program, 1)?, [u64::from(expected)]);
    Ok(())
}

/// Each way to address a large table reads the right words, and selects among no more than it can reach.
pub fn columns(target: &'static Target) -> Result<(), Failed> {
    let tables = format!(
        "typedef struct {{ ulong wide; ushort low, high; uint last[3]; }} row;
         constant union {{ uint words[600]; uchar bytes[2400]; uint4 vectors[150]; row rows[100]; }}
           t = {{{{{}}}}};
         constant uint other[] = {{7, {}}};",
        words(600),
        words(299)
    );
    for (statements, items, reachable) in [
        ("y = t.bytes[i]", 2400, 600),
        ("y = t.words[3 * min(i, 199u) + 2]", 200, 200),
        ("ulong2 v = as_ulong2(t.vectors[i]); y = v.x + 3 * v.y", 150, 600),
        ("y = t.rows[i].wide + t.rows[i].high", 100, 300),
        ("y = (t.rows + 99)[-(int)i].last[1]", 100, 100),
        ("y = t.rows[i / 3].last[i % 3]", 300, 600),
        // The product wraps around to `i`, which need not be a multiple of 3.
        ("volatile uint third = i * 0xaaaaaaab; y = t.words[3 * third]", 600, 600),
        ("y = (i % 2 ? other : t.words)[i]", 300, 900),
    ] {
        let source = program(&tables, statements);
        let Cost { largest_array, selects } = cost(target, &source)?;
        assert!(largest_array <= 256, "`{statements}` leaves an array of {largest_array} words");
        // The allowance is for the selects of the work-item functions.
        assert!(selects < reachable + 30, "`{statements}` has {selects} selects");
        gives_a_cpus_bits(target, &source, items)?;
    }
    Ok(())
}

/// The library's large tables become code, and give this CPU's bits at every row.
pub fn of_the_library(target: &'static Target) -> Result<(), Failed> {
    for (call, table_words) in
        [("as_ulong(erf(i * 0x1p-8 - 1))", 3076), ("as_ulong(erfc(i * 0x1p-8 - 1))", 9222)]
    {
        let source = program("", &format!("y = {call}"));
        let Cost { largest_array, selects } = cost(target, &source)?;
        assert!(largest_array <= 256, "{call} has an array of {largest_array} words");
        assert!(selects < table_words + 1000, "{call} has {selects} selects");
        gives_a_cpus_bits(target, &source, 3584)?;
    }
    Ok(())
}
