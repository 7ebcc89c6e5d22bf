//! Makes a finished module into a program that a processor can run. Its intrinsics become calls of the model, and
//! each kernel gets a caller that does a driver's work, from nothing but the kernel's metadata.

use std::collections::HashMap;
use std::sync::LazyLock;

use clforge_catalog::{Kernel, ParameterKind};
use clforge_ir::abi::function_type;
use clforge_ir::{Machine, byte_offset, calls, function_metadata, instructions, is_defined, name};
use clforge_lowering::genisa::INTRINSIC;
use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::module::Module;
use inkwell::values::{BasicMetadataValueEnum as Field, BasicValueEnum, FunctionValue, IntValue};
use regex::Regex;

use super::arguments;
use super::bind::{BINDINGS, CONSTANT_SAMPLERS, FIRST_SPACE, Table};
use super::implicit::IMPLICIT_ARGUMENTS;
use crate::Error;
use crate::passes::{function, inline, linkage, stand_in};

/// The words of the model's `binding`.
const BINDING_WORDS: u64 = 3;

fn gpu_symbol(name: &str) -> String {
    format!("{name}.gpu")
}

pub(super) fn adapt<'c>(
    module: &Module<'c>,
    host: &Machine,
    kernels: &[Kernel],
    model: Module<'c>,
) -> Result<(), Error> {
    static BOUND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\.p\d{6}[fi]32").expect("the pattern is valid"));
    // The builtins that the GPU's code holds must not meet those that the model calls.
    linkage::rename_definitions(module, gpu_symbol);
    let intrinsics: Vec<_> = module.get_functions().filter(|&f| !is_defined(f)).map(name).collect();
    host.adopt(module);
    host.adopt(&model);
    clforge_ir::link(module, model)?;
    for kernel in kernels {
        let inner = function(module, &gpu_symbol(&linkage::own_symbol(&kernel.name)))?;
        fill_tables(module, kernel, inner)?;
        add_caller(module, kernel, inner)?;
    }
    for symbol in intrinsics {
        let stem = BOUND.replace_all(&symbol, "").replacen(INTRINSIC, "llvm.", 1);
        match module.get_function(&stem.replacen("llvm", "model", 1).replace('.', "_")) {
            Some(own) => stand_in::replace_calls(module, function(module, &symbol)?, own)?,
            None if symbol.starts_with(INTRINSIC) => {
                return Err(Error::Lacks {
                    target: "genisa",
                    what: format!("model of {symbol}"),
                    reason: "the video and hardware-register intrinsics are `compiled` only".into(),
                });
            }
            None => {}
        }
    }
    linkage::keep_only(module, host, |symbol| {
        kernels.iter().any(|kernel| symbol == linkage::own_symbol(&kernel.name))
    })
}

fn rows<'c>(kernel: FunctionValue<'c>, kind: &str) -> Vec<Vec<Field<'c>>> {
    let rows = function_metadata(kernel, kind).and_then(|node| node.get_node_values());
    rows.into_iter()
        .flatten()
        .filter_map(|row| row.into_metadata_value().get_node_values())
        .collect()
}

fn position(field: Field) -> usize {
    field.into_int_value().get_zero_extended_constant().unwrap_or_default() as usize
}

fn call_model<'c>(
    module: &Module<'c>,
    builder: &Builder<'c>,
    stem: &str,
    values: &[Field<'c>],
) -> Result<BasicValueEnum<'c>, Error> {
    let call = builder.build_call(function(module, &format!("model_{stem}"))?, values, "")?;
    let nothing = || clforge_ir::Error(format!("model_{stem} returns nothing")).into();
    call.try_as_basic_value().basic().ok_or_else(nothing)
}

/// An image's descriptor or a sampler's bits.
fn bits_of<'c>(
    builder: &Builder<'c>,
    kernel: FunctionValue<'c>,
    argument: Field,
) -> Result<IntValue<'c>, Error> {
    let word = kernel.get_type().get_context().i64_type();
    Ok(builder.build_ptr_to_int(
        kernel.get_params()[position(argument)].into_pointer_value(),
        word,
        "",
    )?)
}

/// Each null pointer that names a binding by its address space becomes the entry that the model finds for that.
fn fill_tables<'c>(
    module: &Module<'c>,
    kernel: &Kernel,
    inner: FunctionValue<'c>,
) -> Result<(), Error> {
    let (context, mut entries) = (module.get_context(), Vec::new());
    let (builder, word) = (context.create_builder(), context.i64_type());
    let number = |number: usize| Field::from(context.i32_type().const_int(number as u64, false));
    instructions(inner).take(1).for_each(|first| builder.position_before(&first));
    for row in rows(inner, BINDINGS) {
        let shape = match kernel.parameters[position(row[0])].kind {
            ParameterKind::Image(shape) => [shape.dimensions(), shape.is_array().into()],
            _ => [0, 0],
        };
        let bits = bits_of(&builder, inner, row[0])?.into();
        entries.push([row[1], row[2], bits, number(shape[0]), number(shape[1])]);
    }
    for row in rows(inner, CONSTANT_SAMPLERS) {
        let bits = call_model(module, &builder, "constant_sampler", &row[3..])?.into();
        entries.push([number(Table::Samplers as usize), row[0], bits, number(0), number(0)]);
    }
    if entries.is_empty() {
        return Ok(());
    }
    let size = word.array_type(BINDING_WORDS as u32).array_type(entries.len() as u32);
    let table = builder.build_alloca(size, "")?;
    for (index, entry) in (0..).zip(&entries) {
        let slot = byte_offset(&builder, table, word.const_int(8 * BINDING_WORDS * index, false));
        builder.build_call(
            function(module, "model_bind")?,
            &[&[slot.into()], &entry[..]].concat(),
            "",
        )?;
    }

    let mut found = HashMap::new();
    for (call, _) in calls(inner).collect::<Vec<_>>() {
        for (index, value) in
            (0..).zip(arguments(call)).filter(|(_, value)| value.is_pointer_value())
        {
            let ty = value.into_pointer_value().get_type();
            let digits =
                ty.print_to_string().to_string().replace(|c: char| !c.is_ascii_digit(), "");
            let Some(space) = digits.parse().ok().filter(|&space| space >= FIRST_SPACE as usize)
            else {
                continue;
            };
            if let std::collections::hash_map::Entry::Vacant(place) = found.entry(space) {
                let operands = [table.into(), number(entries.len()), number(space)];
                let entry = call_model(module, &builder, "find", &operands)?.into_pointer_value();
                place.insert(builder.build_address_space_cast(entry, ty, "")?);
            }
            call.set_operand(index, found[&space]);
        }
    }
    Ok(())
}

/// It takes the kernel's own arguments, and passes the implicit ones too.
fn add_caller<'c>(
    module: &Module<'c>,
    kernel: &Kernel,
    inner: FunctionValue<'c>,
) -> Result<(), Error> {
    let (context, count) = (module.get_context(), kernel.parameters.len());
    let ty = function_type(context, None, &inner.get_type().get_param_types()[..count]);
    let outer = module.add_function(&linkage::own_symbol(&kernel.name), ty, None);
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(outer, ""));
    let mut values: Vec<_> = outer.get_param_iter().map(Field::from).collect();
    for row in rows(inner, IMPLICIT_ARGUMENTS) {
        let query = row[0].into_metadata_value();
        let query = String::from_utf8_lossy(query.get_string_value().unwrap_or_default());
        values.push(
            call_model(module, &builder, &query, &[bits_of(&builder, outer, row[1])?.into()])?
                .into(),
        );
    }
    inline::force(inner);
    let call = builder.build_call(inner, &values, "")?;
    for place in (0..count as u32).map(AttributeLoc::Param) {
        let is_handle = |index: u32| {
            matches!(
                kernel.parameters[index as usize].kind,
                ParameterKind::Image(_) | ParameterKind::Sampler
            )
        };
        for kept in inner.attributes(place) {
            // LLVM has seen no use of an image, which the tables now have.
            if matches!(place, AttributeLoc::Param(index) if is_handle(index)) && kept.is_enum() {
                inner.remove_enum_attribute(place, kept.get_enum_kind_id());
            } else {
                outer.add_attribute(place, kept);
                call.add_attribute(place, kept);
            }
        }
    }
    // Nor does what it has inferred of the kernel's accesses hold of the model's.
    clforge_ir::remove_attribute(inner, "memory");
    builder.build_return(None)?;
    Ok(())
}
