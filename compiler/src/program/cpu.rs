//! The steps for a processor, where loops run the work-items.

use std::collections::{HashMap, HashSet};

use clforge_catalog::{Arch, Catalog, Extension, Kernel, Overload, Type, Width};
use clforge_ir::Vectorize;
use clforge_kernel_lib::Unit;
use inkwell::module::{Linkage, Module};

use super::{Finished, Inlining, Job, Program};
use crate::Error;
use crate::ffi::{Layout, type_of};
use crate::passes::{
    alignment, casts, entry, independence, inline, lanes, libcalls, linkage, locals, meeting,
    own_function, reachable, recomputation, retarget, slow_paths, stack, stock, widen, work_item,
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
    check_variables_size(&program.module, &local_variables)?;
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
    if !is_modelled {
        define_the_undefined(job, &program.module);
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
    if options.isa.arch == Arch::X86 {
        casts::trust_x86(&module);
    }
    libcalls::define(&module, machine, build)?;
    Ok((module, kernels))
}

/// The object holds the program's variables, and all of it is in memory at once.
fn check_variables_size(module: &Module, local_variables: &[String]) -> Result<(), Error> {
    const LIMIT: u64 = 1 << 30;
    let variables = module.get_globals().filter(|variable| {
        let symbol = variable.get_name().to_string_lossy();
        !variable.is_declaration() && !local_variables.iter().any(|local| *local == symbol)
    });
    let sizes = variables.map(|variable| {
        let size = Layout(module).size(type_of(variable.get_value_type()));
        size.saturating_add(variable.get_alignment().into())
    });
    if sizes.fold(0, u64::saturating_add) > LIMIT {
        let cause = "the program's constant and global variables are over the limit of 1 GiB";
        return Err(Error::Unsupported(cause.into()));
    }
    Ok(())
}

/// Gives a meaning to two things that kernels do and LLVM leaves undefined: an access through a pointer that is not
/// aligned for its type, and a cast that is out of range. It covers the builtins that do either for the kernel, unless
/// the library is to be checked as it is.
fn define_the_undefined(job: &Job, module: &Module) {
    let covers_builtins = job.has_promises() && job.options.inlining == Inlining::On;
    let functions = |does_it: fn(&Overload) -> bool| {
        let (own, library): (Vec<_>, Vec<_>) =
            module.get_functions().partition(|&f| linkage::is_own(&clforge_ir::name(f)));
        let builtins = library.into_iter().filter(|&function| {
            covers_builtins
                && Catalog::get().by_spir_name(&clforge_ir::name(function)).is_some_and(does_it)
        });
        own.into_iter().chain(reachable(builtins))
    };
    let takes_vectors_in_memory = |overload: &Overload| {
        let pointers = overload.parameters.iter().filter(|ty| matches!(ty, Type::Pointer(_)));
        pointers.filter_map(|ty| ty.element()).any(|pointee| pointee.width != Width::One)
    };
    let may_overflow = |overload: &Overload| {
        overload
            .conversion()
            .is_some_and(|it| it.from.is_float() && !it.to.is_float() && !it.saturate)
    };
    functions(takes_vectors_in_memory).for_each(alignment::lower_accesses);
    for function in functions(may_overflow) {
        casts::define_out_of_range(module, function, job.options.isa.arch);
    }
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
    loops.leave_large_rows_alone(module)?;
    if !waiters.is_empty() {
        recomputation::bound(module);
    }
    // Real calls are for checking the library as it is shipped, and that has been optimised.
    let has_calls = matches!(options.inlining, Inlining::Off | Inlining::Direct);
    machine.run(module, if has_calls { "default<O0>" } else { "default<O3>" }, Vectorize::Yes)?;
    lanes::pins::remove(module);
    recomputation::remove_calls(module);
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
