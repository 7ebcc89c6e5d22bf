//! Measures the stack that a launch takes on a CPU.
//!
//! The source is no guide to that: inlining copies a helper's arrays, arguments are copied, and registers spill. So
//! the sizes are LLVM's own, of each coroutine's frame and of each function's machine frame.

use std::collections::{HashMap, HashSet};

use clforge_catalog::{Kernel, abi};
use clforge_ir::{
    Function, Module, Opcode, delete_function, instructions, is_defined, name, value_of,
};

use crate::Error;
use crate::passes::{callees, function};
use crate::pipeline::Pass;

/// Sets each kernel's stack per work-item from the markers in its coroutines, and removes those. For example,
/// `call void @k.frame(i64 200, i64 8)` says that one work-item has a frame of 200 bytes.
pub(super) const READ_COROUTINE_FRAMES: Pass =
    Pass::new("read-coroutine-frames", |c| read_coroutine_frames(&c.module, &mut c.kernels));

/// What the library's scheduler keeps for a coroutine beside its frame, rounded up: an exchange slot and a `struct coroutine`.
pub(super) const SCHEDULER_BYTES: u64 = 256;
/// What a call takes beside the callee's frame: a return address, and x86's red zone.
const CALL_BYTES: u64 = 8 + 128;

/// The symbol of the marker that the coroutine of a kernel calls, with the size and the alignment of its frame. LLVM makes
/// constants of those when it splits a coroutine.
pub(super) fn frame_marker(kernel: &str) -> String {
    format!("{kernel}.frame")
}

/// Sets each kernel's `per_work_item`, and removes the markers. The coroutines must have been split.
fn read_coroutine_frames(module: &Module, kernels: &mut [Kernel]) -> Result<(), Error> {
    for kernel in kernels {
        let Some(marker) = module.get_function(&frame_marker(&kernel.name)) else { continue };
        for call in value_of(marker).users() {
            let [Some(size), Some(alignment)] = [0, 1].map(|index| call.operand(index).number())
            else {
                return Err(clforge_ir::Error("a coroutine has not been split".into()).into());
            };
            let step = alignment.max(abi::MAX_ALIGNMENT as u64);
            let bytes = size.div_ceil(step).saturating_mul(step).saturating_add(SCHEDULER_BYTES);
            kernel.stack.per_work_item = kernel.stack.per_work_item.max(bytes);
            call.erase(None);
        }
        delete_function(marker);
    }
    Ok(())
}

/// Runs `generate`, which generates the module's code, and sets each kernel's `fixed`.
pub(super) fn measure<T>(
    module: &Module,
    kernels: &mut [Kernel],
    generate: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    // The code generator changes the IR as it goes.
    let graph = CallGraph::of(module);
    let (code, frames) = clforge_ir::with_frame_sizes(module, generate);
    let mut depths = HashMap::new();
    for kernel in kernels {
        let launch = function(module, &abi::launch_symbol(&kernel.name))?;
        let roots = graph.roots(launch).into_iter();
        let deepest = roots.map(|root| graph.depth(root, &frames, &mut depths)).max();
        kernel.stack.fixed = deepest.unwrap_or(0);
    }
    code
}

#[derive(Default)]
struct CallGraph<'c> {
    /// The defined functions that each defined function calls.
    callees: HashMap<Function<'c>, HashSet<Function<'c>>>,
    /// The functions that each one calls or takes the address of.
    references: HashMap<Function<'c>, Vec<Function<'c>>>,
}

impl<'c> CallGraph<'c> {
    fn of(module: &Module<'c>) -> Self {
        let mut graph = Self::default();
        for function in module.get_functions().filter(|&function| is_defined(function)) {
            graph.callees.insert(function, callees(function).filter(|&f| is_defined(f)).collect());
            // An address may be part of a constant, such as a vector or a table.
            let (mut pending, mut seen) = (value_of(function).users(), HashSet::new());
            while let Some(user) = pending.pop() {
                if user.opcode().is_some() {
                    graph.references.entry(user.function()).or_default().push(function);
                } else if seen.insert(user) {
                    pending.extend(user.users());
                }
            }
        }
        graph
    }

    /// The functions that a launch may enter. The loops over work-groups call some through pointers, one at a time.
    fn roots(&self, launch: Function<'c>) -> HashSet<Function<'c>> {
        let (mut pending, mut found) = (vec![launch], HashSet::new());
        while let Some(function) = pending.pop() {
            if found.insert(function) {
                pending.extend(self.references.get(&function).into_iter().flatten());
            }
        }
        found
    }

    /// The bytes of the deepest chain of calls from a function. Recursion, which OpenCL C forbids, counts once.
    fn depth(
        &self,
        function: Function<'c>,
        frames: &HashMap<String, u64>,
        known: &mut HashMap<Function<'c>, u64>,
    ) -> u64 {
        if let Some(&depth) = known.get(&function) {
            return depth;
        }
        known.insert(function, 0);
        let below = self.callees[&function].iter().map(|&callee| self.depth(callee, frames, known));
        let own = frames.get(&name(function)).copied().unwrap_or(0);
        let parts = [below.max().unwrap_or(0), own, realignment(function), CALL_BYTES];
        let depth = parts.into_iter().fold(0, u64::saturating_add);
        known.insert(function, depth);
        depth
    }
}

/// The most that a function may skip to align its frame.
fn realignment(function: Function) -> u64 {
    let body = instructions(function).into_iter();
    let variables = body.filter(|each| each.opcode() == Some(Opcode::LLVMAlloca));
    variables.map(|variable| variable.alignment().into()).max().unwrap_or(0)
}
