//! Gives each kernel an entry point, which takes nothing and finds the arguments where the host has put them.

use clforge_catalog::image::Shape;
use clforge_catalog::vulkan::{self, ONLY_TYPED_BUFFERS};
use clforge_catalog::{Kernel, ParameterKind, abi};
use clforge_ir::{attribute, by_value, byte_offset, calls, name, replace_uses};
use inkwell::IntPredicate::NE;
use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::module::Module;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicMetadataValueEnum, BasicValue, FunctionValue};

use super::lacks;
use super::places::Place;
use crate::Error;
use crate::passes::{function, own_function, reachable};

/// How the names of the operations start that only a fragment shader has, and of those that it lacks.
const OF_PIXELS: [&str; 4] =
    ["llvm.spv.dd", "llvm.spv.discard", "llvm.spv.fwidth", "__spirv_BuiltInFragCoord"];
const OF_WORK_GROUPS: [&str; 5] = [
    "llvm.spv.flattened.thread.",
    "llvm.spv.group.",
    "llvm.spv.num.subgroups",
    "llvm.spv.subgroup.id",
    "llvm.spv.thread.",
];

pub(super) fn add_all(module: &Module, kernels: &[Kernel]) -> Result<(), Error> {
    kernels.iter().try_for_each(|kernel| add(module, kernel))?;
    for (instruction, call) in module.get_functions().flat_map(calls).collect::<Vec<_>>() {
        let callee = call.get_called_fn_value().map(name).unwrap_or_default();
        match instruction.get_operand(0).and_then(|operand| operand.value()) {
            _ if callee == abi::WORK_ITEM_HOOK => {
                replace_uses(instruction, Place::Block.variable(module))
            }
            // An image is the address of its record already.
            Some(image) if callee.starts_with("llvm.spv.resource.getpointer") => {
                replace_uses(instruction, image)
            }
            _ => continue,
        }
        instruction.erase_from_basic_block();
    }
    // A derivative needs the neighbouring pixels, so it may not move into a branch.
    for operation in module.get_functions().filter(|&f| is_among(f, &OF_PIXELS)) {
        operation
            .add_attribute(AttributeLoc::Function, attribute(module.get_context(), "convergent"));
    }
    Ok(())
}

fn is_among(function: FunctionValue, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name(function).starts_with(prefix))
}

fn add(module: &Module, kernel: &Kernel) -> Result<(), Error> {
    let (context, body) = (module.get_context(), own_function(module, &kernel.name)?);
    let reached = reachable([body]);
    let uses = |prefixes| reached.iter().any(|&function| is_among(function, prefixes));
    let is_fragment = uses(&OF_PIXELS);
    let has_local_memory = kernel.local_size > 0
        || kernel.parameters.iter().any(|parameter| parameter.kind == ParameterKind::Local);
    if is_fragment && (uses(&OF_WORK_GROUPS) || has_local_memory) {
        return Err(lacks(
            format!("work-item functions, barriers or local memory in {}", kernel.name),
            "it calls a function of pixels, which makes it a fragment shader",
        ));
    }

    let symbol = abi::launch_symbol(&kernel.name);
    let entry = module.add_function(&symbol, context.void_type().fn_type(&[], false), None);
    let add = |wanted| entry.add_attribute(AttributeLoc::Function, wanted);
    add(attribute(context, "convergent"));
    add(context
        .create_string_attribute("hlsl.shader", if is_fragment { "pixel" } else { "compute" }));

    let builder = context.create_builder();
    let [start, run, end] = [(); 3].map(|()| context.append_basic_block(entry, ""));
    builder.position_at_end(start);
    if is_fragment {
        builder.build_unconditional_branch(run)?;
    } else {
        add(context.create_string_attribute("hlsl.numthreads", "1,1,1"));
        let test = builder.build_call(function(module, "__clforge_is_work_item")?, &[], "")?;
        let test = test.try_as_basic_value().unwrap_basic().into_int_value();
        let test = builder.build_int_compare(NE, test, test.get_type().const_zero(), "")?;
        builder.build_conditional_branch(test, run, end)?;
    }
    builder.position_at_end(run);
    let arguments =
        (0..kernel.parameters.len()).map(|index| argument(module, &builder, kernel, index));
    builder.build_call(body, &arguments.collect::<Result<Vec<_>, _>>()?, "")?;
    builder.build_unconditional_branch(end)?;
    builder.position_at_end(end);
    builder.build_return(None)?;
    Ok(())
}

fn argument<'c>(
    module: &Module<'c>,
    builder: &Builder<'c>,
    kernel: &Kernel,
    index: usize,
) -> Result<BasicMetadataValueEnum<'c>, Error> {
    let (context, parameter) = (module.get_context(), &kernel.parameters[index]);
    let long = |number: u64| context.i64_type().const_int(number, false);
    let at =
        |place: Place, offset| byte_offset(builder, place.variable(module), long(offset as u64));
    let load = |ty: BasicTypeEnum<'c>, pointer| {
        let value = builder.build_load(ty, pointer, "")?;
        // What a host puts there is aligned to a word, whatever its type.
        value.as_instruction_value().map(|load| load.set_alignment(4));
        Ok::<_, Error>(value)
    };
    let record = |word: usize| {
        let value = load(
            context.i32_type().into(),
            at(Place::Block, vulkan::record_offset(index) + 4 * word),
        )?;
        Ok::<_, Error>(builder.build_int_z_extend(
            value.into_int_value(),
            context.i64_type(),
            "",
        )?)
    };
    Ok(match parameter.kind {
        ParameterKind::Buffer => {
            let place = Place::Buffer(index as u32);
            let address = builder.build_or(long(place.start()), record(0)?, "")?;
            let is_null = builder.build_int_compare(NE, record(1)?, long(0), "")?;
            let address = builder.build_select(is_null, long(0), address, "")?;
            place.pointer(module, builder, address.into_int_value())?.into()
        }
        ParameterKind::Local => {
            byte_offset(builder, Place::Local.variable(module), record(0)?).into()
        }
        ParameterKind::Image(Shape::D1Buffer) => {
            let place = Place::Image(index as u32);
            place.pointer(module, builder, long(place.start()))?.into()
        }
        ParameterKind::Image(_) | ParameterKind::Sampler => {
            let what = format!("{}, which {} takes", parameter.type_name, kernel.name);
            return Err(lacks(what, ONLY_TYPED_BUFFERS));
        }
        ParameterKind::Value(_) => {
            let pointer = match vulkan::value_offsets(kernel)[index] {
                vulkan::Offset::Pushed(offset) => at(Place::PushConstants, offset),
                vulkan::Offset::InBlock(offset) => at(Place::Block, offset),
            };
            let body = own_function(module, &kernel.name)?;
            match BasicTypeEnum::try_from(body.get_type().get_param_types()[index]) {
                Ok(ty) if by_value(body, index as u32).is_none() => load(ty, pointer)?.into(),
                _ => pointer.into(),
            }
        }
    })
}
