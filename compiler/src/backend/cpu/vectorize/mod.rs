//! The work-item vectoriser. It runs neighbouring work-items in the lanes of a vector.
//!
//! Between barriers, work-items that do not race cannot see each other, so they may run in step. For a kernel `k` that is
//! likely to gain, the pass adds `k.lanes`, in which a mask stands for each branch that may diverge:
//!
//! ```llvm
//! %x = load float, ptr %p   ; where %p rises by 4 from one work-item to the next, becomes
//! %x = load <8 x float>, ptr %p
//! ```
//!
//! docs/vectorising.md describes the steps.

mod budget;
mod callee;
mod choice;
mod cost;
mod emit;
mod flow;
mod group;
mod kind;
mod markers;
mod pattern;
mod prepare;
mod shape;
mod stop;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use clforge_catalog::{Catalog, Family, Kernel, ParameterKind, Vectorization};
use clforge_ir::{
    Builder, Function, Layout, Linkage, Machine, Module, add_function, attributes, name,
    parameters, signature,
};

use super::barriers::BarrierCallers;
use super::variants::Variants;
use super::{Cpu, VectorUnit, optimize};
use crate::passes::{inline, linkage, own_function, reachable};
use crate::pipeline::{Compilation, Pass};
use crate::{Error, Inlining};
use callee::Callees;
use choice::Choice;
use emit::{Lanes, Site};
use flow::Flow;
use prepare::item::{self, Parameters};
use shape::{Scope, Shapes};
use stop::Stop;

pub(super) const PASS: Pass = Pass::new("vectorize-work-items", |c| {
    if c.options.inlining == Inlining::On && c.may_vectorize {
        return vectorize_all(c);
    }
    let reason = match (c.may_vectorize, c.is_for_debugging) {
        (true, _) => "the builtins are not inlined",
        (_, true) => "it is compiled for debugging",
        _ => "optimisation is disabled",
    };
    for kernel in &mut c.kernels {
        kernel.vectorization = Some(Vectorization::Scalar { reason: reason.into(), place: None });
    }
    Ok(())
});

/// The vector code of a kernel.
#[derive(Clone, Copy)]
pub(super) struct Vectorized {
    pub(super) width: u32,
    pub(super) dimension: usize,
    pub(super) form: Form,
}

/// What `k.lanes` runs. Its first parameters are the kernel's arguments and the frame.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// One vector, given the three local ids of its first lane, and an `i64` with a bit for each lane that is to run.
    Vector {
        /// The fewest lanes for which it is quicker than scalar code. If that is the width, all lanes always run.
        least_lanes: u32,
    },
    /// A work-group of a kernel with barriers or group functions, as `group` describes.
    Group {
        /// The bytes of one vector's state.
        state_size: u64,
        /// Whether the kernel has sub-group functions, so that each vector must be one sub-group.
        has_sub_groups: bool,
    },
}

/// The vector code of each kernel that has any, by the kernel's name.
#[derive(Clone, Default)]
struct AllVectorized(HashMap<String, Vectorized>);

impl Vectorized {
    /// The vector code of a kernel and its function, if the pass has made one.
    pub(super) fn of<'c>(c: &Compilation<'_, 'c>, kernel: &Kernel) -> Option<(Self, Function<'c>)> {
        let vectorized = *c.notes.get::<AllVectorized>().0.get(&kernel.name)?;
        Some((vectorized, c.module.get_function(&symbol(kernel))?))
    }
}

fn symbol(kernel: &Kernel) -> String {
    format!("{}.lanes", kernel.name)
}

/// What the kernels of one program share while they are vectorised.
struct Vectorizer<'a, 'c> {
    module: &'a Module<'c>,
    machine: &'a Machine,
    unit: VectorUnit,
    variants: &'a Variants,
    /// Whether the work-group functions are those of clforge's own library, whose results are known.
    replaces_collectives: bool,
    /// Whether the program calls a sub-group function whose result depends on which work-items reach it together.
    has_non_uniform_functions: bool,
    /// The vector forms of callees. `None` stands for a callee that cannot have one.
    callees: RefCell<HashMap<callee::Key<'c>, Option<Function<'c>>>>,
    /// How many of those have been made for the current kernel.
    forms: Cell<usize>,
}

fn is_non_uniform(symbol: &str) -> bool {
    let has_word = |name: &str| {
        ["non_uniform", "ballot", "elect", "clustered", "first"].iter().any(|it| name.contains(it))
    };
    Catalog::get()
        .by_spir_name(symbol)
        .is_some_and(|it| it.family == Family::SubGroup && has_word(&it.name))
}

fn vectorize_all(c: &mut Compilation) -> Result<(), Error> {
    let (module, machine) = (&c.module, &c.machine);
    let (callers, variants) = (c.notes.get::<BarrierCallers>(), c.notes.get::<Variants>());
    let mut symbols = HashSet::new();
    for kernel in &c.kernels {
        let function = own_function(module, &kernel.name)?;
        function.set_linkage(Linkage::External);
        symbols.insert(name(function));
    }
    machine.claim_functions(module);
    linkage::keep_only(module, machine, |symbol| {
        symbols.contains(symbol)
            || variants.holds(symbol)
            || linkage::is_code_generator_helper(symbol)
    })?;
    for function in module
        .get_functions()
        .filter(|&it| linkage::is_own(&name(it)) && clforge_ir::is_defined(it))
    {
        machine.run_on(function, "sroa")?;
        prepare::indices::peel_constants(function);
    }
    // The work-group functions stay calls for now, as vector code has a better way to compute them.
    let replaces_collectives = c.library.has_promises();
    let collectives = || {
        module
            .get_functions()
            .filter(|&it| replaces_collectives && prepare::collectives::known(&name(it)).is_some())
    };
    for function in collectives() {
        inline::forbid(function);
        ["convergent", "nomerge"].into_iter().for_each(|name| attributes(function).add(name));
    }
    machine.run(module, optimize::INLINE_PIPELINE)?;

    let v = Vectorizer {
        module,
        machine,
        unit: (Cpu::of(c)?.vector_unit)(c.options.isa),
        variants: &variants,
        replaces_collectives,
        has_non_uniform_functions: c.builtins.iter().any(|symbol| is_non_uniform(symbol)),
        callees: RefCell::default(),
        forms: Cell::new(0),
    };
    let mut all = AllVectorized::default();
    for kernel in &mut c.kernels {
        let waits = callers.has(own_function(module, &kernel.name)?);
        kernel.vectorization = Some(match vectorize(&v, kernel, waits) {
            Ok(vectorized @ Vectorized { width, dimension, .. }) => {
                all.0.insert(kernel.name.clone(), vectorized);
                Vectorization::Vector { width, dimension }
            }
            Err(Stop::Scalar { reason, place }) => {
                Vectorization::Scalar { reason: reason.into(), place }
            }
            Err(Stop::Failed(error)) => return Err(error),
        });
    }
    collectives().for_each(inline::force);
    c.notes.set(all);
    // That drops the functions of work-items, and the vector code that has turned out too large.
    Ok(c.machine.run(&c.module, "globaldce")?)
}

/// Adds `k.lanes`. `waits` says whether the kernel has barriers or group functions.
fn vectorize(v: &Vectorizer, kernel: &Kernel, waits: bool) -> Result<Vectorized, Stop> {
    let body = own_function(v.module, &kernel.name)?;
    let has_images = kernel.parameters.iter().any(|it| matches!(it.kind, ParameterKind::Image(_)));
    if !waits && !has_images {
        choice::check_own_vectors(body, v.unit.register_bits)?;
    }
    budget::check_scalar(body)?;
    v.forms.set(0);
    let item = item::of_kernel(v, kernel)?;
    let callees = reachable([item]).into_iter().skip(1).filter(|&it| clforge_ir::is_defined(it));
    if waits && callees.flat_map(crate::passes::callees).any(super::barriers::is_hook) {
        return Err(Stop::because("a barrier is in a function that cannot be inlined"));
    }
    prepare::simplify(v, item)?;
    let choice @ Choice { item, dimension, vector, .. } = choice::make(v, item, kernel, waits)?;
    let ids = choice::ids(item, kernel, dimension);
    prepare::arrange_memory(v, item, &ids, (vector.width, vector.packing))?;

    let (function, form) = if waits {
        let has_sub_groups =
            clforge_ir::calls(item).into_iter().any(super::barriers::is_for_sub_group);
        let (function, state_size) = group::add(v, item, kernel, vector)?;
        (function, Form::Group { state_size, has_sub_groups })
    } else {
        add_vector(v, kernel, &choice)?
    };
    function.set_linkage(Linkage::Internal);
    budget::promote_and_check(function)?;
    function.as_global_value().set_name(&symbol(kernel));
    function.set_linkage(Linkage::External);
    inline::force(function);
    Ok(Vectorized { width: vector.width, dimension, form })
}

/// Adds the function that runs one vector of a kernel without barriers.
fn add_vector<'c>(
    v: &Vectorizer<'_, 'c>,
    kernel: &Kernel,
    choice: &Choice<'c>,
) -> Result<(Function<'c>, Form), Stop> {
    let &Choice { item, dimension, vector, .. } = choice;
    let flow = Flow::of(item, v.variants)?;
    let shapes = Shapes::of(
        &flow,
        choice::ids(item, kernel, dimension),
        Layout(v.module),
        Scope::Vector(vector.width),
    )?;
    let callees = Callees::of(v, &shapes, vector)?;
    let least_lanes = match choice {
        // Rows are long where work-groups are merged, so the rest of one is not worth a mask in all the code.
        Choice { has_branches: false, dimension: 0, .. } if kernel.ignores_groups => vector.width,
        // Nor is a kernel with no loop worth a second, scalar copy.
        Choice { has_loops: false, dimension: 0, .. } => 1,
        _ => (choice.break_even.ceil() as u32).clamp(2, vector.width),
    };

    // The parameters are those of the work-item up to its local ids, and the mask.
    let count = item.count_params() as usize - Parameters::COUNT + 5;
    let function = add_function(
        v.module,
        "",
        signature(item).result().function(&signature(item).parameters()[..count]),
    );
    let (build, prologue) = start_function(function);
    let lanes = Lanes { build: &build, width: vector.width, packing: vector.packing };
    let pairs = parameters(item).into_iter().zip(parameters(function));
    let site = Site {
        ids: &Parameters::of(item, kernel).local_id,
        lanes,
        prologue: &prologue,
        unit: v.unit,
        parameters: pairs.map(|(old, new)| (old, vec![new])).collect(),
        mask: (least_lanes < vector.width)
            .then(|| lanes.mask_of(parameters(function)[count - 1], v.unit)),
        host: &|values, old, mask| callees.build(values, old, mask),
    };
    emit::build(&shapes, site);
    build.ret(None);
    Ok((function, Form::Vector { least_lanes }))
}

/// Starts the body of a function. Returns a builder for its code, and one for its variables.
fn start_function(function: Function<'_>) -> (Builder<'_>, Builder<'_>) {
    let build = Builder::in_new_block(function, "");
    let body = build.block();
    let prologue = Builder::before(build.jump(body));
    build.enter(body);
    (build, prologue)
}
