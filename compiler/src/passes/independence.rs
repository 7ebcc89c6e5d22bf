//! Tells LLVM's vectoriser that the work-items of a row are independent, where that is safe.

use std::collections::HashSet;

use clforge_catalog::Width;
use clforge_ir::{instructions, name};
use inkwell::AtomicOrdering;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionOpcode, InstructionValue, MetadataValue};

use crate::Error;

/// How the name of a row's function ends.
pub(super) const ROW_SUFFIX: &str = ".row";
/// The first block of its loop over work-items.
pub(super) const EACH: &str = "work_item";
/// The most instructions in a row that LLVM may vectorise. Its time grows with the square of a chain of operations.
const MAX_INSTRUCTIONS: usize = 20_000;

/// The metadata of the loops over work-items.
pub(crate) struct Loops<'c> {
    context: &'c Context,
    id: MetadataValue<'c>,
    access_group: MetadataValue<'c>,
    finished: MetadataValue<'c>,
}

impl<'c> Loops<'c> {
    /// With a `width`, the vectoriser takes that many work-items at once. Otherwise it chooses. A loop that it
    /// leaves alone is not unrolled: three copies of a kernel take far longer to compile than they save.
    pub(crate) fn new(context: &'c Context, width: Option<Width>) -> Result<Self, Error> {
        // The C interface cannot make distinct nodes. Parsed ones belong to the context.
        let (hints, lanes) = width.map_or(("", 0), |width| (", !3, !4", width.lanes()));
        let text = format!(
            "!nodes = !{{!0, !1, !6}}
             !0 = distinct !{{!0, !2, !5{hints}}}
             !1 = distinct !{{}}
             !2 = !{{!\"llvm.loop.parallel_accesses\", !1}}
             !3 = !{{!\"llvm.loop.vectorize.width\", i32 {lanes}}}
             !4 = !{{!\"llvm.loop.interleave.count\", i32 1}}
             !5 = !{{!\"llvm.loop.unroll.runtime.disable\"}}
             !6 = distinct !{{!6, !7, !8}}
             !7 = !{{!\"llvm.loop.isvectorized\", i32 1}}
             !8 = !{{!\"llvm.loop.unroll.disable\"}}"
        );
        let nodes = clforge_ir::parse_text(context, text.as_bytes())?.get_global_metadata("nodes");
        Ok(Self { context, id: nodes[0], access_group: nodes[1], finished: nodes[2] })
    }

    /// Marks the loads and stores of each row that the mark is safe for. The others are left to LLVM's own
    /// analysis. Calls stay unmarked, as a callee could bring private memory when it is inlined.
    pub(crate) fn mark_independent(&self, module: &Module<'c>) -> Result<(), Error> {
        for access in
            rows(module).filter(|&row| may_be_marked(row)).flat_map(instructions).filter(is_access)
        {
            self.attach(access, "llvm.access.group", self.access_group)?;
        }
        Ok(())
    }

    /// Keeps LLVM's vectoriser from the loop over work-items in each row that is too large for it.
    pub(crate) fn leave_large_rows_alone(&self, module: &Module<'c>) -> Result<(), Error> {
        let kind = self.context.get_kind_id("llvm.loop");
        rows(module)
            .filter(|&row| instructions(row).count() > MAX_INSTRUCTIONS)
            .flat_map(instructions)
            .filter(|latch| latch.get_metadata(kind) == Some(self.id))
            .try_for_each(|latch| self.leave_alone(latch))
    }

    /// `latch` is the branch that goes on to the next work-item.
    pub(super) fn mark_loop(&self, latch: InstructionValue<'c>) -> Result<(), Error> {
        self.attach(latch, "llvm.loop", self.id)
    }

    /// The same for a loop that LLVM is neither to vectorise nor to unroll.
    pub(super) fn leave_alone(&self, latch: InstructionValue<'c>) -> Result<(), Error> {
        self.attach(latch, "llvm.loop", self.finished)
    }

    fn attach(
        &self,
        instruction: InstructionValue<'c>,
        kind: &str,
        node: MetadataValue<'c>,
    ) -> Result<(), Error> {
        Ok(instruction
            .set_metadata(node, self.context.get_kind_id(kind))
            .map_err(|error| clforge_ir::Error(error.to_string()))?)
    }
}

fn rows<'c>(module: &Module<'c>) -> impl Iterator<Item = FunctionValue<'c>> {
    module.get_functions().filter(|&function| name(function).ends_with(ROW_SUFFIX))
}

fn is_access(instruction: &InstructionValue) -> bool {
    matches!(instruction.get_opcode(), InstructionOpcode::Load | InstructionOpcode::Store)
}

/// All the work-items of a row share its private memory, so accesses to that are not independent. And
/// with the mark, the vectoriser forgets the dependences within a work-item too: it moves strided
/// accesses past each other, and widens volatile and atomic ones. So no access may follow a store.
fn may_be_marked(row: FunctionValue) -> bool {
    let is_plain = |access: InstructionValue| {
        access.get_volatile() == Ok(false)
            && access.get_atomic_ordering() == Ok(AtomicOrdering::NotAtomic)
    };
    instructions(row).all(|instruction| match instruction.get_opcode() {
        InstructionOpcode::Alloca => false,
        InstructionOpcode::Load => is_plain(instruction),
        InstructionOpcode::Store => is_plain(instruction) && is_last_access(instruction),
        _ => true,
    })
}

/// Whether the work-item makes no access after this one. The search ends where the next work-item begins.
fn is_last_access(store: InstructionValue) -> bool {
    let (mut pending, mut seen) = (vec![store.get_next_instruction()], HashSet::new());
    while let Some(next) = pending.pop() {
        let Some(instruction) = next else { continue };
        if is_access(&instruction) {
            return false;
        }
        pending.push(instruction.get_next_instruction());
        let targets = instruction.get_operands().flatten().filter_map(|operand| operand.block());
        let onward = targets.filter(|block| {
            instruction.is_terminator() && block.get_name().to_bytes() != EACH.as_bytes()
        });
        pending.extend(
            onward.filter(|&block| seen.insert(block)).map(|block| block.get_first_instruction()),
        );
    }
    true
}
