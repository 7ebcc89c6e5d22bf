//! Builds the calls of `support.cl` and `checks.cl` in one kernel.

use clforge_ir::Machine;
use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::module::Module;
use inkwell::types::IntType;
use inkwell::values::{
    BasicMetadataValueEnum, BasicValue, BasicValueEnum, FunctionValue, InstructionOpcode,
    InstructionValue, IntValue, PointerValue,
};

use super::control::TRACE_ITEM_BITS;
use super::objects::Objects;
use super::{BUFFERS, Site, Step, Variable, operand};
use crate::{Error, passes};

/// The most words that the operands and the results of one step take: five vectors of sixteen lanes.
const STEP_WORDS: u32 = 5 * 16;

/// What the kernels of a module share.
#[derive(Default)]
pub(super) struct Found {
    pub(super) sites: Vec<Site>,
    pub(super) variables: Vec<Variable>,
}

pub(super) struct Emitter<'a, 'c> {
    pub(super) module: &'a Module<'c>,
    pub(super) machine: &'a Machine,
    pub(super) kernel: FunctionValue<'c>,
    pub(super) builder: Builder<'c>,
    pub(super) word: IntType<'c>,
    /// Room for the words of one step.
    pub(super) words: PointerValue<'c>,
    /// The block before the kernel's own, which has every variable of a fixed size.
    pub(super) start: BasicBlock<'c>,
    pub(super) objects: Objects<'c>,
    pub(super) found: &'a mut Found,
    /// A block that only returns.
    end: BasicBlock<'c>,
    control: PointerValue<'c>,
    item: IntValue<'c>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    /// Puts a block before the kernel's, which measures the arguments and ends a work-item that is not selected.
    pub(super) fn begin(
        module: &'a Module<'c>,
        machine: &'a Machine,
        kernel: FunctionValue<'c>,
        found: &'a mut Found,
    ) -> Result<Self, Error> {
        let (context, parameters) = (module.get_context(), kernel.get_params());
        let (builder, word, body) =
            (context.create_builder(), context.i64_type(), kernel.get_basic_blocks()[0]);
        let buffers = &parameters[parameters.len() - BUFFERS..];
        let [start, end] = [(); 2].map(|()| context.prepend_basic_block(body, ""));
        builder.position_at_end(end);
        builder.build_return(None)?;
        builder.position_at_end(start);
        let allocas = body.get_instructions().filter(|&each| {
            each.get_opcode() == InstructionOpcode::Alloca
                && operand(each, 0).is_ok_and(|count| count.is_const())
        });
        for alloca in allocas.collect::<Vec<_>>() {
            alloca.remove_from_basic_block();
            builder.insert_instruction(&alloca, None);
        }
        let mut emitter = Self {
            words: builder.build_alloca(word.array_type(STEP_WORDS), "")?,
            control: buffers[0].into_pointer_value(),
            item: word.const_zero(),
            objects: Objects::default(),
            module,
            machine,
            kernel,
            builder,
            word,
            start,
            found,
            end,
        };
        emitter.add_arguments()?;
        emitter.item = emitter.call("get_global_linear_id", &[])?;
        let addresses =
            buffers[1..].iter().map(|buffer| emitter.address(buffer.into_pointer_value()));
        let operands =
            [Ok(emitter.item)].into_iter().chain(addresses).collect::<Result<Vec<_>, _>>()?;
        emitter.builder.build_conditional_branch(
            emitter.is_set(emitter.call("begin", &operands)?)?,
            body,
            end,
        )?;
        Ok(emitter)
    }

    /// What is built there comes before all of the kernel's own code.
    pub(super) fn position_at_start(&self) {
        self.start.get_terminator().inspect(|branch| self.builder.position_before(branch));
    }

    /// Ends the work-item before `instruction`, where the builder is, if `word` is 0.
    pub(super) fn return_unless(
        &self,
        word: IntValue<'c>,
        instruction: InstructionValue<'c>,
    ) -> Result<(), Error> {
        let (builder, goes_on) = (&self.builder, self.is_set(word)?);
        let tail = instruction.get_parent();
        let Some((tail, last)) = tail.zip(tail.and_then(BasicBlock::get_terminator)) else {
            return Ok(());
        };
        let head = self.module.get_context().prepend_basic_block(tail, "");
        let before: Vec<_> = tail.get_instructions().take_while(|&at| at != instruction).collect();
        // The branches to the block go to its head. Without its terminator it has no successors, so LLVM leaves their
        // `phi`s naming the tail.
        last.remove_from_basic_block();
        tail.replace_all_uses_with(&head);
        builder.position_at_end(tail);
        builder.insert_instruction(&last, None);
        builder.position_at_end(head);
        for moved in before {
            moved.remove_from_basic_block();
            builder.insert_instruction(&moved, None);
        }
        builder.build_conditional_branch(goes_on, tail, self.end)?;
        builder.position_before(&instruction);
        Ok(())
    }

    /// An integer as a word.
    pub(super) fn unsigned(&self, value: BasicValueEnum<'c>) -> Result<IntValue<'c>, Error> {
        Ok(self.builder.build_int_cast_sign_flag(value.into_int_value(), self.word, false, "")?)
    }

    /// An integer as a word, with its sign.
    pub(super) fn signed(&self, value: BasicValueEnum<'c>) -> Result<IntValue<'c>, Error> {
        Ok(self.builder.build_int_cast_sign_flag(value.into_int_value(), self.word, true, "")?)
    }

    pub(super) fn number(&self, number: usize) -> IntValue<'c> {
        self.word.const_int(number as u64, false)
    }

    pub(super) fn address(&self, pointer: PointerValue<'c>) -> Result<IntValue<'c>, Error> {
        Ok(self.builder.build_ptr_to_int(pointer, self.word, "")?)
    }

    pub(super) fn is_set(&self, word: IntValue<'c>) -> Result<IntValue<'c>, Error> {
        Ok(self.builder.build_int_compare(
            inkwell::IntPredicate::NE,
            word,
            self.word.const_zero(),
            "",
        )?)
    }

    /// Calls a function of the support with the control block and these operands. One with no result gives 0.
    pub(super) fn call(
        &self,
        name: &str,
        operands: &[IntValue<'c>],
    ) -> Result<IntValue<'c>, Error> {
        let function = passes::function(self.module, &format!("__clforge_trace_{name}"))?;
        let operands = operands.iter().map(|&operand| operand.into());
        let arguments: Vec<BasicMetadataValueEnum> =
            [self.control.into()].into_iter().chain(operands).collect();
        let result =
            self.builder.build_call(function, &arguments, "")?.try_as_basic_value().basic();
        Ok(result.map_or(self.word.const_zero(), |result| result.into_int_value()))
    }

    /// Adds a site, and builds its mark.
    pub(super) fn mark(&mut self, site: Site) -> Result<IntValue<'c>, Error> {
        let index = self.found.sites.len();
        self.found.sites.push(site);
        Ok(self.builder.build_or(self.number(index << TRACE_ITEM_BITS), self.item, "")?)
    }

    /// Adds a site whose operands and results are not logged, and builds its mark.
    pub(super) fn mark_plain(&mut self, place: &str, step: Step) -> Result<IntValue<'c>, Error> {
        let (place, constants) = (place.into(), Vec::new());
        self.mark(Site { place, step, constants, is_relaxed: false, words: [0; 2] })
    }

    /// Builds the index of the argument that is the image of a call, before that call.
    pub(super) fn image(&mut self, call: InstructionValue<'c>) -> Result<IntValue<'c>, Error> {
        self.builder.position_before(&call);
        let image = operand(call, 0)?.into_pointer_value();
        Ok(self.bounds(call, image, self.address(image)?)?[0])
    }
}
