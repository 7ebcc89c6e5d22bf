//! Follows each image and sampler back to a kernel's argument or a constant. An instruction names those by their
//! places in tables, so every function that passes one becomes part of its kernel.

use std::collections::HashSet;
use std::sync::LazyLock;

use clforge_catalog::image::{Access, Shape};
use clforge_catalog::{Kernel, ParameterKind, Space};
use clforge_ir::{Machine, Vectorize, calls, function_metadata, is_defined, name, replace_uses};
use clforge_lowering::genisa::UNBOUND;
use inkwell::AddressSpace;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::values::{
    AsValueRef, BasicMetadataValueEnum, BasicValue, BasicValueEnum, CallSiteValue, FunctionValue,
    InstructionOpcode, InstructionValue,
};
use regex::bytes::{Captures, Regex};

use super::sampler::ConstantSampler;
use super::{arguments, refuse};
use crate::ffi::value;
use crate::passes::{leading_to, own_function};
use crate::{Error, SpirModule};

/// The operation that makes a constant sampler of its bits.
const CONSTANT: &str = "constant_sampler";
/// How the names start of those that give the library a pointer for an image or a sampler.
const CAST: &str = "handle.";

/// Where an image or a sampler comes from. The numbers are those of a kernel's parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Image(u32, Shape, Access),
    Sampler(u32),
    Constant(ConstantSampler),
}

/// One call that takes images or samplers.
pub(super) struct Operation<'c> {
    pub(super) call: InstructionValue<'c>,
    /// What follows [`UNBOUND`] in its name.
    pub(super) stem: String,
    /// For each argument that is one of those.
    pub(super) origins: Vec<Option<Origin>>,
}

/// One kernel, with all of those calls in it.
pub(super) struct Traced<'k, 'c> {
    pub(super) kernel: &'k Kernel,
    pub(super) function: FunctionValue<'c>,
    /// Its parameters that are images or samplers.
    pub(super) parameters: Vec<Origin>,
    pub(super) operations: Vec<Operation<'c>>,
}

pub(super) fn stem_of(call: CallSiteValue) -> Option<String> {
    name(call.get_called_fn_value()?).strip_prefix(UNBOUND).map(String::from)
}

pub(super) fn mark_constant_samplers(program: &Module) {
    if let Some(maker) = program.get_function("__translate_sampler_initializer") {
        maker.as_global_value().set_name(&[UNBOUND, CONSTANT].concat());
    }
}

/// Gives images, samplers and events the pointer types that IGC has for them, and the library's rules too.
pub(super) fn to_pointers<'c>(
    context: &'c Context,
    module: Module<'c>,
    spir: &SpirModule,
) -> Result<Module<'c>, Error> {
    // No string or name holds a bare quote.
    static OPAQUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"target\("spirv\.(\w+)"[^)]*\)"#).expect("the pattern is valid")
    });
    let text = module.print_to_string();
    drop(module);
    let text = OPAQUE.replace_all(text.to_bytes(), |found: &Captures| match &found[1] {
        b"Image" => "ptr addrspace(1)",
        b"Sampler" => "ptr addrspace(2)",
        _ => "ptr",
    });
    let module = clforge_ir::parse_text(context, &text)?;
    for (instruction, call) in module.get_functions().flat_map(calls).collect::<Vec<_>>() {
        let raw = value(instruction.as_value_ref());
        if let Some(callee) = raw.callee().filter(|_| raw.is_mistyped_call()) {
            let cause = format!("{callee} is declared with other types than the library gives it");
            return Err(refuse(spir, instruction, &cause));
        }
        if stem_of(call).is_some_and(|stem| stem.starts_with(CAST)) {
            replace_uses(instruction, arguments(instruction)[0]);
            instruction.erase_from_basic_block();
        }
    }
    Ok(module)
}

/// The functions that lead to an operation on an image or a sampler.
pub(super) fn carriers<'c>(module: &Module<'c>) -> Vec<FunctionValue<'c>> {
    let operations = module.get_functions().filter(|&function| name(function).starts_with(UNBOUND));
    leading_to(module, operations).into_iter().filter(|&function| is_defined(function)).collect()
}

/// The [`carriers`] must have been marked for inlining.
pub(super) fn follow<'k, 'c>(
    module: &Module<'c>,
    machine: &Machine,
    spir: &SpirModule,
    kernels: &'k [Kernel],
) -> Result<Vec<Traced<'k, 'c>>, Error> {
    // These merge no calls, which would make a choice between their images.
    const INLINE: &str = "function(sroa),always-inline,globaldce,function(sroa,early-cse,instsimplify,simplifycfg,dce)";
    if !carriers(module).is_empty() {
        machine.run(module, INLINE, Vectorize::No)?;
    }
    let mut all = Vec::new();
    for kernel in kernels {
        let function = own_function(module, &kernel.name)?;
        let parameters = parameters(function, kernel);
        all.push(Traced { kernel, function, parameters, operations: Vec::new() });
    }
    for function in module.get_functions() {
        let mut traced = all.iter_mut().find(|traced| traced.function == function);
        for (call, site) in calls(function).collect::<Vec<_>>() {
            let Some(stem) = stem_of(site).filter(|stem| stem != CONSTANT) else { continue };
            let Some(traced) = &mut traced else {
                let cause =
                    "an image cannot be traced to a kernel's argument through a recursive call";
                return Err(refuse(spir, call, cause));
            };
            let origin = |value| traced.origin(value).map_err(|cause| refuse(spir, call, &cause));
            let origins = arguments(call).into_iter().map(origin).collect::<Result<Vec<_>, _>>()?;
            let answer = match origins[..] {
                [Some(Origin::Constant(sampler))] => sampler.answer(&stem),
                _ => None,
            };
            if let Some(answer) = answer {
                replace_uses(call, module.get_context().i32_type().const_int(answer.into(), false));
                call.erase_from_basic_block();
            } else {
                traced.operations.push(Operation { call, stem, origins });
            }
        }
    }
    // A constant sampler may still be passed to a function that does nothing with it.
    for (call, site) in module.get_functions().flat_map(calls).collect::<Vec<_>>() {
        if let Some(sampler) = site.try_as_basic_value().basic()
            && stem_of(site).is_some_and(|stem| stem == CONSTANT)
        {
            replace_uses(call, sampler.get_type().const_zero());
            call.erase_from_basic_block();
        }
    }
    Ok(all)
}

fn parameters(function: FunctionValue, kernel: &Kernel) -> Vec<Origin> {
    let qualifiers = function_metadata(function, "kernel_arg_access_qual");
    let qualifiers = qualifiers.and_then(|node| node.get_node_values()).unwrap_or_default();
    let access = |index: u32| {
        let BasicMetadataValueEnum::MetadataValue(text) = qualifiers.get(index as usize)? else {
            return None;
        };
        Access::ALL
            .into_iter()
            .find(|access| text.get_string_value() == Some(access.name().as_bytes()))
    };
    let origin = |(index, kind)| match kind {
        ParameterKind::Image(shape) => {
            Some(Origin::Image(index, shape, access(index).unwrap_or(Access::ReadOnly)))
        }
        ParameterKind::Sampler => Some(Origin::Sampler(index)),
        _ => None,
    };
    (0..).zip(kernel.parameters.iter().map(|parameter| parameter.kind)).filter_map(origin).collect()
}

impl<'c> Traced<'_, 'c> {
    /// `None` for a value that is neither an image nor a sampler.
    fn origin(&self, value: BasicValueEnum<'c>) -> Result<Option<Origin>, String> {
        let is_in = |space: Space| {
            value.is_pointer_value()
                && value.into_pointer_value().get_type().get_address_space()
                    == AddressSpace::from(space as u16)
        };
        let (what, sources) = match () {
            _ if is_in(Space::Global) => ("image", "one argument"),
            _ if is_in(Space::Constant) => ("sampler", "one constant or one argument"),
            _ => return Ok(None),
        };
        let (mut pending, mut seen, mut found) = (vec![value], HashSet::new(), Vec::new());
        while let Some(value) = pending.pop() {
            let instruction = value.as_instruction_value();
            let operands = instruction.iter().flat_map(|each| each.get_operands().flatten());
            let operands = operands.filter_map(|operand| operand.value());
            match instruction.map(InstructionValue::get_opcode) {
                _ if !seen.insert(value) => {}
                Some(InstructionOpcode::Phi | InstructionOpcode::Freeze) => {
                    pending.extend(operands)
                }
                Some(InstructionOpcode::Select) => pending.extend(operands.skip(1)),
                _ => found.push(self.source(value)?),
            }
        }
        match found[..] {
            [Some(first), ..] if found.iter().all(|&other| other == Some(first)) => Ok(Some(first)),
            _ => Err(format!(
                "this {what} cannot be traced to {sources} of the kernel {}, as genisa needs",
                self.kernel.name
            )),
        }
    }

    fn source(&self, value: BasicValueEnum<'c>) -> Result<Option<Origin>, String> {
        let constant = || {
            let call = value.as_instruction_value()?;
            stem_of(call.try_into().ok()?).filter(|stem| stem == CONSTANT)?;
            let BasicValueEnum::IntValue(bits) = *arguments(call).first()? else { return None };
            bits.get_zero_extended_constant()
        };
        if let Some(bits) = constant() {
            let sampler = ConstantSampler::new(bits as u32);
            let invalid = || format!("the constant sampler {bits:#x} has no valid addressing mode");
            return sampler.map(|sampler| Some(Origin::Constant(sampler))).ok_or_else(invalid);
        }
        Ok(self.parameters.iter().copied().find(|&origin| self.parameter(origin) == Some(value)))
    }

    /// The parameter that an origin is.
    pub(super) fn parameter(&self, origin: Origin) -> Option<BasicValueEnum<'c>> {
        match origin {
            Origin::Image(index, ..) | Origin::Sampler(index) => self.function.get_nth_param(index),
            Origin::Constant(_) => None,
        }
    }
}

impl<'c> Operation<'c> {
    /// Whether it asks for a field that the driver passes beside an argument.
    pub(super) fn is_query(&self) -> bool {
        ["get_", "is_"].iter().any(|start| self.stem.starts_with(start))
    }

    /// Makes it a call of `symbol`, with what `handle` gives for each image and sampler.
    pub(super) fn redirect(
        &self,
        module: &Module<'c>,
        symbol: &str,
        handle: impl Fn(Origin) -> BasicValueEnum<'c>,
    ) -> Result<(), Error> {
        let values = arguments(self.call).into_iter().zip(&self.origins);
        let values: Vec<_> = values.map(|(value, origin)| origin.map_or(value, &handle)).collect();
        let types: Vec<_> = values.iter().map(|value| value.get_type().into()).collect();
        let context = module.get_context();
        let ty =
            clforge_ir::abi::function_type(context, self.call.get_type().try_into().ok(), &types);
        let callee =
            module.get_function(symbol).unwrap_or_else(|| module.add_function(symbol, ty, None));
        let builder = context.create_builder();
        builder.position_before(&self.call);
        let values: Vec<_> = values.into_iter().map(Into::into).collect();
        if let Some(result) = builder.build_call(callee, &values, "")?.try_as_basic_value().basic()
        {
            replace_uses(self.call, result);
        }
        self.call.erase_from_basic_block();
        Ok(())
    }
}
