//! Makes a finished module into a program that a CPU can run. Its intrinsics become calls of the model, and
//! each kernel gets a caller that does a driver's work, from nothing but the kernel's metadata.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::LazyLock;

use clforge_catalog::{Artifact, Kernel, ParameterKind};
use clforge_ir::{
    Builder, Function, Machine, Metadata, Module, Types, Value, add_function, attributes, calls,
    instructions, is_defined, name, parameter_attributes, parameters, signature, value_of,
};
use clforge_lowering::genisa::INTRINSIC;
use regex::Regex;

use super::bind::{BINDINGS, CONSTANT_SAMPLERS, FIRST_SPACE, Table};
use super::implicit::IMPLICIT_ARGUMENTS;
use crate::backend::cpu;
use crate::backend::gpu::model::{gpu_symbol, keep_kernels};
use crate::backend::gpu::model_code::{Model, import};
use crate::backend::gpu::{relaxed, stand_in};
use crate::passes::{function, inline, linkage};
use crate::pipeline::Compilation;
use crate::{Error, Options};

/// The words of the model's `binding`.
const BINDING_WORDS: usize = 3;

/// Compiles the optimised kernels for the CPU of `host`.
pub(super) fn compile(gpu: Compilation, model: &Model, host: Options) -> Result<Artifact, Error> {
    let c = gpu.continue_for(host)?;
    adapt(&c.module, &c.machine, &c.kernels, model)?;
    cpu::compile_modelled(c)
}

fn adapt(module: &Module, host: &Machine, kernels: &[Kernel], model: &Model) -> Result<(), Error> {
    static BOUND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\.p\d{6}[fi]32").expect("the pattern is valid"));
    // The builtins that the GPU's code holds must not clash with those that the model calls.
    linkage::rename_definitions(module, gpu_symbol);
    let intrinsics: Vec<_> = module.get_functions().filter(|&f| !is_defined(f)).map(name).collect();
    let declarations = model.declarations(module)?;
    relaxed::replace_operations(module, &declarations);
    host.adopt(module);
    for kernel in kernels {
        let inner = function(module, &gpu_symbol(&linkage::own_symbol(&kernel.name)))?;
        fill_tables(module, &declarations, kernel, inner)?;
        add_caller(module, &declarations, kernel, inner)?;
    }
    for symbol in intrinsics {
        let stem = BOUND.replace_all(&symbol, "").replacen(INTRINSIC, "llvm.", 1);
        match declarations.get_function(&stem.replacen("llvm", "model", 1).replace('.', "_")) {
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
    model.link_into(module, &declarations)?;
    keep_kernels(module, host, kernels)
}

/// The constants in each row of a kernel's metadata.
fn rows<'c>(kernel: Function<'c>, kind: &str) -> Vec<Vec<Value<'c>>> {
    let rows = value_of(kernel).metadata_operands(kind).into_iter();
    rows.map(|row| row.operands().into_iter().filter_map(Metadata::value).collect()).collect()
}

fn position(field: Value) -> usize {
    field.number().unwrap_or_default() as usize
}

fn call_model<'c>(
    module: &Module<'c>,
    declarations: &Module<'c>,
    build: &Builder<'c>,
    stem: &str,
    values: &[Value<'c>],
) -> Result<Value<'c>, Error> {
    Ok(build.call_function(import(module, declarations, &format!("model_{stem}"))?, values))
}

/// Builds the address of an image's descriptor, or a sampler's bits, from the number of the kernel's argument.
fn bits_of<'c>(build: &Builder<'c>, kernel: Function<'c>, argument: Value) -> Value<'c> {
    build.address(parameters(kernel)[position(argument)])
}

/// Replaces each null pointer that names a binding by its address space with the entry that the model finds for that.
fn fill_tables<'c>(
    module: &Module<'c>,
    declarations: &Module<'c>,
    kernel: &Kernel,
    inner: Function<'c>,
) -> Result<(), Error> {
    let (build, mut entries) = (Builder::before(instructions(inner)[0]), Vec::new());
    let number = |number: usize| build.integer(32, number as u64);
    for row in rows(inner, BINDINGS) {
        let shape = match kernel.parameters[position(row[0])].kind {
            ParameterKind::Image(shape) => [shape.dimensions(), shape.is_array().into()],
            _ => [0, 0],
        };
        entries.push([
            row[1],
            row[2],
            bits_of(&build, inner, row[0]),
            number(shape[0]),
            number(shape[1]),
        ]);
    }
    for row in rows(inner, CONSTANT_SAMPLERS) {
        let bits = call_model(module, declarations, &build, "constant_sampler", &row[3..])?;
        entries.push([number(Table::Samplers as usize), row[0], bits, number(0), number(0)]);
    }
    if entries.is_empty() {
        return Ok(());
    }
    let table = build.variable(build.types().integer(64).array(BINDING_WORDS).array(entries.len()));
    for (index, entry) in entries.iter().enumerate() {
        let slot = build.offset(table, 8 * BINDING_WORDS * index);
        call_model(module, declarations, &build, "bind", &[&[slot], &entry[..]].concat())?;
    }

    let mut found = HashMap::new();
    for call in calls(inner) {
        for (index, ty) in call.arguments().into_iter().map(Value::ty).enumerate() {
            if !ty.is_pointer() || ty.address_space() < FIRST_SPACE {
                continue;
            }
            if let Entry::Vacant(vacant) = found.entry(ty) {
                let operands = [table, number(entries.len()), number(ty.address_space() as usize)];
                vacant.insert(build.cast_pointer(
                    call_model(module, declarations, &build, "find", &operands)?,
                    ty,
                ));
            }
            call.set_operand(index, found[&ty]);
        }
    }
    Ok(())
}

/// Adds the caller of a kernel. It takes the kernel's own arguments, and passes the implicit ones too.
fn add_caller<'c>(
    module: &Module<'c>,
    declarations: &Module<'c>,
    kernel: &Kernel,
    inner: Function<'c>,
) -> Result<(), Error> {
    let ty = Types::of(module)
        .void()
        .function(&signature(inner).parameters()[..kernel.parameters.len()]);
    let outer = add_function(module, &linkage::own_symbol(&kernel.name), ty);
    let (build, mut values) = (Builder::in_new_block(outer, ""), parameters(outer));
    for row in value_of(inner).metadata_operands(IMPLICIT_ARGUMENTS) {
        if let [query, argument] = row.operands()[..]
            && let (Some(query), Some(argument)) = (query.text(), argument.value())
        {
            values.push(call_model(
                module,
                declarations,
                &build,
                &query,
                &[bits_of(&build, outer, argument)],
            )?);
        }
    }
    inline::force(inner);
    let call = build.call_function(inner, &values);
    for (index, parameter) in kernel.parameters.iter().enumerate() {
        let original = parameter_attributes(inner, index);
        // LLVM has seen no use of an image, which the tables now have.
        if matches!(parameter.kind, ParameterKind::Image(_) | ParameterKind::Sampler) {
            original.remove_flags_and_numbers();
        }
        parameter_attributes(outer, index).copy_from(original);
        parameter_attributes(call, index).copy_from(original);
    }
    // What LLVM has inferred of the kernel's accesses does not hold of the model's.
    attributes(inner).remove("memory");
    build.ret(None);
    Ok(())
}
