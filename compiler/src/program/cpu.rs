//! The steps for a processor, where loops run the work-items.

use std::collections::{HashMap, HashSet};

use clforge_catalog::{Extension, Kernel};
use clforge_ir::Vectorize;
use clforge_kernel_lib::Unit;
use inkwell::module::{Linkage, Module};

use super::{Finished, Inlining, Job, Program};
use crate::Error;
use crate::passes::{
    entry, independence, inline, lanes, linkage, locals, meeting, own_function, retarget,
    slow_paths, stack, stock, widen, work_item,
};

/// Brings each kernel into its loop, and turns what private memory it can into registers.
const INLINE: &str = "always-inline,cgscc(inline,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg)),globaldce";
/// Brings in the builtins that the vectoriser saw as calls, and hoists their constants.
const INLINE_WIDENED: &str = "always-inline,globaldce,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,early-cse,loop-mssa(licm))";

/// The kernels are `known` if the program is a GPU's, adapted to its model.
pub(super) fn finish<'c>(
    job: &Job<'_, 'c>,
    program: Program<'c>,
    known: Option<Vec<Kernel>>,
) -> Result<Finished<'c>, Error> {
    finish_with(job, program, known, |_| Ok(()))
}

/// The same. If builtins are inlined, `when_whole` gets the module before the optimiser does.
pub(super) fn finish_with<'c>(
    job: &Job<'_, 'c>,
    mut program: Program<'c>,
    known: Option<Vec<Kernel>>,
    when_whole: impl FnOnce(&Module<'c>) -> Result<(), Error>,
) -> Result<Finished<'c>, Error> {
    let Job { context, options, machine, build, .. } = job;
    let is_modelled = known.is_some();
    let local_variables = locals::names(&program.module);
    let builtins = job.link(&program)?;
    let widened = match options.inlining {
        Inlining::On if job.has_promises() => {
            widen::Plan::new(&program.module, &builtins, options.isa)
        }
        _ => widen::Plan::default(),
    };
    if widened.declare(&program.module) {
        job.link(&program)?;
    }
    if options.inlining == Inlining::Stock {
        stock::optimize(&program.module, build)?;
    }

    program.module = retarget::to_cpu(context, program.module)?;
    let mut kernels = known.map_or_else(|| job.signatures(&program), Ok)?;
    let Program { module, kernel_names, .. } = program;
    locals::place(&module, work_item::local_memory, machine, &local_variables, &mut kernels)?;
    work_item::pass_as_parameter(&module, &kernel_names)?;
    let waiters = meeting::Waiters::of(&module);
    let mut out_of_line = inline::plan(&module, &builtins, options.inlining);
    waiters.force(&module, &mut out_of_line);
    for kernel in &kernels {
        inline::force_kernel(&module, own_function(&module, &kernel.name)?);
    }
    widened.offer(&module);
    let wide = match options.inlining {
        Inlining::On if !is_modelled => vectorise(job, &module, &kernels, &widened, &waiters)?,
        _ => HashMap::new(),
    };

    let group_loops = build.shard(Unit::GROUP_LOOPS)?;
    clforge_ir::link(&module, clforge_ir::parse_bitcode(*context, &group_loops)?)?;
    if !waiters.is_empty() {
        meeting::link_support(&module, machine, &build.shard(Unit::MEETING_LOOPS)?)?;
    }
    let loops = independence::Loops::new(context, widened.width())?;
    for kernel in &kernels {
        let wide = wide.get(&kernel.name).copied();
        entry::add(&module, machine, options, kernel, &loops, &waiters, wide)?;
    }
    machine.claim_functions(&module);
    clforge_ir::verify(&module)?;

    if options.inlining == Inlining::On {
        slow_paths::pass_in_registers(&module, machine)?;
        when_whole(&module)?;
    }
    slow_paths::spared(&module, || {
        optimize(job, &module, &loops, &widened, &waiters, &out_of_line)
    })?;
    stack::read_coroutine_frames(&module, &mut kernels)?;
    Ok((module, kernels))
}

/// By the names of the kernels that gain from it.
fn vectorise<'c>(
    Job { machine, options, .. }: &Job,
    module: &Module<'c>,
    kernels: &[Kernel],
    widened: &widen::Plan,
    waiters: &meeting::Waiters,
) -> Result<HashMap<String, lanes::Wide<'c>>, Error> {
    let (mut chosen, mut symbols) = (Vec::new(), HashSet::new());
    for kernel in kernels {
        let function = own_function(module, &kernel.name)?;
        function.set_linkage(Linkage::External);
        symbols.insert(clforge_ir::name(function));
        chosen.extend(
            lanes::may_gain(kernel, function, waiters, options.isa.register_bits).then_some(kernel),
        );
    }
    // Where sub-groups meet depends on the loops as the program has them.
    if chosen.is_empty() || meeting::has_sub_groups(module) {
        return Ok(HashMap::new());
    }
    machine.claim_functions(module);
    linkage::keep_only(module, machine, |symbol| {
        symbols.contains(symbol)
            || widened.holds(symbol)
            || linkage::is_code_generator_helper(symbol)
    })?;
    machine.run(module, INLINE, Vectorize::No)?;
    lanes::add(module, machine, options.isa, &chosen, widened)
}

fn optimize<'c>(
    Job { machine, options, .. }: &Job,
    module: &Module<'c>,
    loops: &independence::Loops<'c>,
    widened: &widen::Plan,
    waiters: &meeting::Waiters,
    out_of_line: &HashSet<String>,
) -> Result<(), Error> {
    let exported =
        |symbol: &str| entry::is_exported(symbol) || linkage::is_code_generator_helper(symbol);
    linkage::keep_only(module, machine, |symbol| {
        exported(symbol)
            || out_of_line.contains(symbol)
            || widened.holds(symbol)
            || meeting::is_needed(symbol)
    })?;
    if !waiters.is_empty() {
        meeting::split(module, machine)?;
    }
    machine.run(module, INLINE, Vectorize::No)?;
    loops.mark_independent(module)?;
    // Real calls are for checking the library as it is shipped, and that has been optimised.
    let has_calls = matches!(options.inlining, Inlining::Off | Inlining::Direct);
    machine.run(module, if has_calls { "default<O0>" } else { "default<O3>" }, Vectorize::Yes)?;
    lanes::pins::remove(module);
    if widened.withdraw(module) {
        linkage::keep_only(module, machine, exported)?;
        machine.run(module, INLINE_WIDENED, Vectorize::No)?;
    }
    // With SVE, LLVM's quick instruction selector crashes on some vectors.
    if has_calls && !options.isa.has(Extension::Sve) {
        entry::spare_rows(module);
    }
    linkage::hide_helpers(module);
    Ok(())
}
