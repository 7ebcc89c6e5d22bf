//! Gives each kernel its exported launch function, and the loop over one row of work-items.
//!
//! `support/groups.c` in the library has the outer loops, and the type of a row function.

use std::mem::offset_of;

use clforge_catalog::{Kernel, ParameterKind, abi};
use clforge_ir::abi::align;
use clforge_ir::{Machine, attribute, by_value, byte_offset};
use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicMetadataValueEnum, FunctionValue, PointerValue};
use inkwell::{AddressSpace, IntPredicate};

use super::independence::{EACH, Loops, ROW_SUFFIX};
use super::meeting::{self, Waiters};
use super::{function, inline, own_function, work_item};
use crate::Error;

const RUN_GROUPS: &str = "__clforge_run_groups";
const RUN_MEETING_GROUPS: &str = "__clforge_run_meeting_groups";

pub(crate) fn is_exported(symbol: &str) -> bool {
    symbol.starts_with(&abi::launch_symbol("")) || symbol.starts_with(&abi::local_size_symbol(""))
}

/// Most of the time that it takes over a small function is the same for all, and spent on passes that these do not
/// need: a launch function is one call, and with `rows`, the rows are little but calls.
pub(crate) fn spare_the_code_generator(module: &Module, rows: bool) {
    let is_glue = |&function: &FunctionValue| {
        let symbol = clforge_ir::name(function);
        is_exported(&symbol) || rows && symbol.ends_with(ROW_SUFFIX)
    };
    for function in module.get_functions().filter(is_glue) {
        for name in ["noinline", "optnone"] {
            function.add_attribute(AttributeLoc::Function, attribute(module.get_context(), name));
        }
    }
}

pub(crate) fn add<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernel: &Kernel,
    loops: &Loops<'c>,
    waiters: &Waiters,
) -> Result<(), Error> {
    let context = module.get_context();
    let (pointer, word) = (context.ptr_type(AddressSpace::default()), context.i64_type());
    let (run, row) = if waiters.has(own_function(module, &kernel.name)?) {
        let item = add_row(module, machine, kernel, None)?;
        (RUN_MEETING_GROUPS, meeting::add_start(module, machine, &kernel.name, item)?)
    } else {
        (RUN_GROUPS, add_row(module, machine, kernel, Some(loops))?)
    };

    let ty = context.i32_type().fn_type(
        &[pointer.into(), pointer.into(), word.into(), word.into(), pointer.into()],
        false,
    );
    let launch = module.add_function(&abi::launch_symbol(&kernel.name), ty, None);
    launch.add_attribute(AttributeLoc::Function, attribute(context, "nounwind"));
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(launch, ""));
    let row = row.as_global_value().as_pointer_value().into();
    let arguments: Vec<_> = launch.get_param_iter().map(Into::into).chain([row]).collect();
    let status =
        builder.build_call(function(module, run)?, &arguments, "")?.try_as_basic_value().basic();
    builder.build_return(status.as_ref().map(|status| status as _))?;

    let local_size = module.add_global(word, None, &abi::local_size_symbol(&kernel.name));
    local_size.set_initializer(&word.const_int(kernel.local_size as u64, false));
    local_size.set_constant(true);
    Ok(())
}

/// Without `loops`, the function runs the one work-item that it is given, and is to be inlined.
fn add_row<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernel: &Kernel,
    loops: Option<&Loops<'c>>,
) -> Result<FunctionValue<'c>, Error> {
    let context = module.get_context();
    let (pointer, word) = (context.ptr_type(AddressSpace::default()), context.i64_type());
    let constant = |value: usize| word.const_int(value as u64, false);
    let body = own_function(module, &kernel.name)?;
    inline::force_kernel(module, body);

    let ty = context
        .void_type()
        .fn_type(&[pointer.into(), pointer.into(), word.into(), pointer.into()], false);
    let row =
        module.add_function(&format!("{}{ROW_SUFFIX}", kernel.name), ty, Some(Linkage::Internal));
    for name in ["nounwind", if loops.is_some() { "noinline" } else { "alwaysinline" }] {
        row.add_attribute(AttributeLoc::Function, attribute(context, name));
    }
    let parameters = row.get_params();
    let [values, first, local_memory] =
        [0, 1, 3].map(|index| parameters[index].into_pointer_value());
    let start = context.append_basic_block(row, "start");
    let builder = context.create_builder();

    builder.position_at_end(start);
    let frame =
        builder.build_alloca(word.array_type((size_of::<abi::WorkItem>() / 8) as u32), "frame")?;
    builder.build_memcpy(frame, 8, first, 8, constant(size_of::<abi::WorkItem>()))?;
    builder.build_store(
        byte_offset(&builder, frame, constant(work_item::LOCAL_MEMORY_OFFSET)),
        local_memory,
    )?;
    let mut arguments = load_arguments(&builder, machine, kernel, body, values, local_memory)?;
    arguments.push(frame.into());
    let call_body = || {
        let call = builder.build_call(body, &arguments, "")?;
        for place in (0..body.count_params()).map(AttributeLoc::Param) {
            body.attributes(place)
                .into_iter()
                .for_each(|attribute| call.add_attribute(place, attribute));
        }
        Ok::<_, Error>(())
    };
    let Some(loops) = loops else {
        call_body()?;
        builder.build_return(None)?;
        return Ok(row);
    };

    let [each, end] = [EACH, "end"].map(|name| context.append_basic_block(row, name));
    builder.build_unconditional_branch(each)?;
    builder.position_at_end(each);
    let id = builder.build_phi(word, "local_id")?;
    builder.build_store(
        byte_offset(&builder, frame, constant(offset_of!(abi::WorkItem, local_id))),
        id.as_basic_value(),
    )?;
    call_body()?;
    let next = builder.build_int_nuw_add(id.as_basic_value().into_int_value(), constant(1), "")?;
    id.add_incoming(&[(&constant(0), start), (&next, each)]);
    let done =
        builder.build_int_compare(IntPredicate::EQ, next, parameters[2].into_int_value(), "")?;
    loops.mark_loop(builder.build_conditional_branch(done, end, each)?)?;

    builder.position_at_end(end);
    builder.build_return(None)?;
    Ok(row)
}

/// Reads the arguments as `clforge_launch` in `clforge.h` describes them.
fn load_arguments<'c>(
    builder: &Builder<'c>,
    machine: &Machine,
    kernel: &Kernel,
    body: FunctionValue<'c>,
    values: PointerValue<'c>,
    local_memory: PointerValue<'c>,
) -> Result<Vec<BasicMetadataValueEnum<'c>>, Error> {
    let word = body.get_type().get_context().i64_type();
    let mut arguments = Vec::new();
    for ((index, parameter), declared) in (0..).zip(&kernel.parameters).zip(body.get_param_iter()) {
        let slot = byte_offset(builder, values, word.const_int(8 * u64::from(index), false));
        let address = builder.build_load(values.get_type(), slot, "")?.into_pointer_value();
        if let Some(ty) = by_value(body, index) {
            let copy = builder.build_alloca(ty, "")?;
            align(copy, abi::MAX_ALIGNMENT)?;
            builder.build_memcpy(
                copy,
                1,
                address,
                1,
                word.const_int(machine.size_of(&ty) as u64, false),
            )?;
            arguments.push(copy.into());
            continue;
        }
        let is_local = parameter.kind == ParameterKind::Local;
        let value = builder.build_load(
            if is_local { word.into() } else { declared.get_type() },
            address,
            "",
        )?;
        align(value, 1)?;
        arguments.push(match parameter.kind {
            ParameterKind::Local => {
                byte_offset(builder, local_memory, value.into_int_value()).into()
            }
            // No store can change a private descriptor, so LLVM reads each field once, and what the
            // kernel learns of the format holds for all its reads and writes.
            ParameterKind::Image(_) => {
                let size = size_of::<abi::Image>();
                let copy = builder.build_alloca(word.array_type(size as u32 / 8), "image")?;
                let size = word.const_int(size as u64, false);
                builder.build_memcpy(copy, 8, value.into_pointer_value(), 8, size)?;
                copy.into()
            }
            _ => value.into(),
        });
    }
    Ok(arguments)
}
