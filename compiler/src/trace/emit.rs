//! Builds the calls of `support.cl`.

use std::collections::HashMap;

use clforge_ir::{Machine, by_value};
use inkwell::builder::Builder;
use inkwell::module::Module;
use inkwell::types::{BasicTypeEnum, IntType};
use inkwell::values::{
    BasicMetadataValueEnum, FunctionValue, InstructionOpcode, IntValue, PointerValue,
};

use super::control::TRACE_ITEM_BITS;
use super::{BUFFERS, Site};
use crate::{Error, passes};

/// The most words that the operands and the results of one step take: five vectors of sixteen lanes.
const STEP_WORDS: u32 = 5 * 16;

/// Memory that a pointer may point into.
#[derive(Clone, Copy)]
pub(super) struct Object<'c> {
    pub(super) index: u64,
    pub(super) length: IntValue<'c>,
}

pub(super) struct Emitter<'a, 'c> {
    pub(super) module: &'a Module<'c>,
    pub(super) machine: &'a Machine,
    pub(super) builder: Builder<'c>,
    pub(super) word: IntType<'c>,
    /// Room for the words of one step.
    pub(super) words: PointerValue<'c>,
    control: PointerValue<'c>,
    item: IntValue<'c>,
    arguments: u64,
    objects: HashMap<PointerValue<'c>, Object<'c>>,
    variables: Vec<String>,
    sites: Vec<Site>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    /// Puts a block before the kernel's, which notes the arguments and ends a work-item that is not selected.
    pub(super) fn begin(
        module: &'a Module<'c>,
        machine: &'a Machine,
        kernel: FunctionValue<'c>,
    ) -> Result<Self, Error> {
        let (context, parameters) = (module.get_context(), kernel.get_params());
        let (builder, word, body) =
            (context.create_builder(), context.i64_type(), kernel.get_basic_blocks()[0]);
        let (own, buffers) = parameters.split_at(parameters.len() - BUFFERS);
        let [start, idle] = [(); 2].map(|()| context.prepend_basic_block(body, ""));
        builder.position_at_end(idle);
        builder.build_return(None)?;
        builder.position_at_end(start);
        let allocas =
            body.get_instructions().filter(|each| each.get_opcode() == InstructionOpcode::Alloca);
        for alloca in allocas.collect::<Vec<_>>() {
            alloca.remove_from_basic_block();
            builder.insert_instruction(&alloca, None);
        }
        let mut emitter = Self {
            words: builder.build_alloca(word.array_type(STEP_WORDS), "")?,
            control: buffers[0].into_pointer_value(),
            item: word.const_zero(),
            arguments: own.len() as u64,
            objects: HashMap::new(),
            variables: Vec::new(),
            sites: Vec::new(),
            module,
            machine,
            builder,
            word,
        };
        for (index, parameter) in
            (0..).zip(own).filter(|(_, parameter)| parameter.is_pointer_value())
        {
            let pointer = parameter.into_pointer_value();
            let length = match by_value(kernel, index as u32) {
                Some(ty) => emitter.number(machine.size_of(&ty)),
                None => emitter
                    .call("argument", &[word.const_int(index, false), emitter.address(pointer)?])?,
            };
            emitter.objects.insert(pointer, Object { index, length });
        }
        emitter.item = emitter.call("get_global_linear_id", &[])?;
        let addresses =
            buffers[1..].iter().map(|buffer| emitter.address(buffer.into_pointer_value()));
        let operands =
            [Ok(emitter.item)].into_iter().chain(addresses).collect::<Result<Vec<_>, _>>()?;
        emitter.builder.build_conditional_branch(
            emitter.is_set(emitter.call("begin", &operands)?)?,
            body,
            idle,
        )?;
        Ok(emitter)
    }

    pub(super) fn finish(self) -> (Vec<Site>, Vec<String>) {
        (self.sites, self.variables)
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
        self.sites.push(site);
        Ok(self.builder.build_or(
            self.number((self.sites.len() - 1) << TRACE_ITEM_BITS),
            self.item,
            "",
        )?)
    }

    /// The object that starts at a pointer, if that is an argument or a variable.
    pub(super) fn object(&mut self, start: PointerValue<'c>) -> Option<Object<'c>> {
        if let Some(&object) = self.objects.get(&start) {
            return Some(object);
        }
        let (ty, words) =
            match self.module.get_globals().find(|global| global.as_pointer_value() == start) {
                // Clang puts the name of the function before that of its variable.
                Some(global) => {
                    let symbol = global.get_name().to_string_lossy();
                    let name = symbol
                        .rsplit('.')
                        .find(|part| part.parse::<u32>().is_err())
                        .unwrap_or_default();
                    (
                        BasicTypeEnum::try_from(global.get_value_type()).ok()?,
                        format!("the variable {name}"),
                    )
                }
                None => (
                    start.as_instruction()?.get_allocated_type().ok()?,
                    "a private variable".into(),
                ),
            };
        let index = self.arguments + self.variables.len() as u64;
        self.variables.push(words);
        let object = Object { index, length: self.number(self.machine.size_of(&ty)) };
        self.objects.insert(start, object);
        Some(object)
    }
}
