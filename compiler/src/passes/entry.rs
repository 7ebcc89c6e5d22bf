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
use inkwell::types::IntType;
use inkwell::values::{BasicMetadataValueEnum, FunctionValue, IntValue, PointerValue};
use inkwell::{AddressSpace, IntPredicate};

use super::independence::{EACH, Loops, ROW_SUFFIX};
use super::lanes::{self, Wide};
use super::meeting::{self, Waiters};
use super::{float_state, function, own_function, work_item};
use crate::{Error, Options};

pub(super) const RUN_GROUPS: &str = "__clforge_run_groups";
const RUN_MEETING_GROUPS: &str = "__clforge_run_meeting_groups";

pub(crate) fn is_exported(symbol: &str) -> bool {
    symbol.starts_with(&abi::launch_symbol("")) || symbol.starts_with(&abi::local_size_symbol(""))
}

/// LLVM takes nearly as long over a small function as over any, in passes that one of little but calls does not need.
fn spare(function: FunctionValue) {
    for name in ["noinline", "optnone"] {
        let attribute = attribute(function.get_type().get_context(), name);
        function.add_attribute(AttributeLoc::Function, attribute);
    }
}

/// For a program whose builtins stay calls.
pub(crate) fn spare_rows(module: &Module) {
    module
        .get_functions()
        .filter(|&row| clforge_ir::name(row).ends_with(ROW_SUFFIX))
        .for_each(spare);
}

pub(crate) fn add<'c>(
    module: &Module<'c>,
    machine: &Machine,
    options: &Options,
    kernel: &Kernel,
    loops: &Loops<'c>,
    waiters: &Waiters,
    wide: Option<Wide<'c>>,
) -> Result<(), Error> {
    let context = module.get_context();
    let (pointer, word) = (context.ptr_type(AddressSpace::default()), context.i64_type());
    let address =
        |function: FunctionValue<'c>| function.as_global_value().as_pointer_value().into();
    let (run, last_arguments) = if waiters.has(own_function(module, &kernel.name)?) {
        let start = |wide| {
            let item = add_item(module, machine, kernel, wide)?;
            meeting::add_start(module, machine, &kernel.name, wide, item)
        };
        let single = start(None)?;
        let many = if wide.is_some() { start(wide)? } else { single };
        let width = word.const_int(wide.map_or(1, |wide| wide.width.into()), false);
        (RUN_MEETING_GROUPS, vec![address(single), address(many), width.into()])
    } else {
        (RUN_GROUPS, vec![address(add_row(module, machine, kernel, loops, wide)?)])
    };

    let ty = context.i32_type().fn_type(
        &[pointer.into(), pointer.into(), word.into(), word.into(), pointer.into()],
        false,
    );
    let launch = module.add_function(&abi::launch_symbol(&kernel.name), ty, None);
    launch.add_attribute(AttributeLoc::Function, attribute(context, "nounwind"));
    spare(launch);
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(launch, ""));
    let arguments: Vec<_> = launch.get_param_iter().map(Into::into).chain(last_arguments).collect();
    let status = float_state::around(context, &builder, options, || {
        Ok(builder.build_call(function(module, run)?, &arguments, "")?.try_as_basic_value().basic())
    })?;
    builder.build_return(status.as_ref().map(|status| status as _))?;

    let local_size = module.add_global(word, None, &abi::local_size_symbol(&kernel.name));
    local_size.set_initializer(&word.const_int(kernel.local_size as u64, false));
    local_size.set_constant(true);
    Ok(())
}

/// The start of a function with the type of a row's, up to where it has the kernel's arguments.
struct Opening<'c> {
    function: FunctionValue<'c>,
    builder: Builder<'c>,
    body: FunctionValue<'c>,
    /// The last is the frame.
    arguments: Vec<BasicMetadataValueEnum<'c>>,
    /// Where the frame has the local id in dimension 0.
    id: PointerValue<'c>,
}

impl<'c> Opening<'c> {
    fn new(
        module: &Module<'c>,
        machine: &Machine,
        kernel: &Kernel,
        inlining: &str,
    ) -> Result<Self, Error> {
        let context = module.get_context();
        let (pointer, word) = (context.ptr_type(AddressSpace::default()), context.i64_type());
        let body = own_function(module, &kernel.name)?;
        let ty = context
            .void_type()
            .fn_type(&[pointer.into(), pointer.into(), word.into(), pointer.into()], false);
        let function = module.add_function(
            &format!("{}{ROW_SUFFIX}", kernel.name),
            ty,
            Some(Linkage::Internal),
        );
        for name in ["nounwind", inlining] {
            function.add_attribute(AttributeLoc::Function, attribute(context, name));
        }
        let parameters = function.get_params();
        let [values, first, local_memory] =
            [0, 1, 3].map(|index| parameters[index].into_pointer_value());
        let builder = context.create_builder();
        builder.position_at_end(context.append_basic_block(function, "start"));
        let frame = private_copy::<abi::WorkItem>(&builder, word, first)?;
        let field =
            |offset: usize| byte_offset(&builder, frame, word.const_int(offset as u64, false));
        builder.build_store(field(work_item::LOCAL_MEMORY_OFFSET), local_memory)?;
        let id = field(offset_of!(abi::WorkItem, local_id));
        let mut arguments = load_arguments(&builder, machine, kernel, body, values, local_memory)?;
        arguments.push(frame.into());
        Ok(Self { function, builder, body, arguments, id })
    }

    fn call_wide(&self, wide: Wide<'c>, id: IntValue<'c>) -> Result<(), Error> {
        self.builder.build_call(
            wide.function,
            &[&self.arguments[..], &[id.into()]].concat(),
            "",
        )?;
        Ok(())
    }
}

/// Of one of the structs in `clforge.h`.
pub(super) fn private_copy<'c, T>(
    builder: &Builder<'c>,
    word: IntType<'c>,
    original: PointerValue<'c>,
) -> Result<PointerValue<'c>, Error> {
    let copy = builder.build_alloca(word.array_type(size_of::<T>() as u32 / 8), "")?;
    builder.build_memcpy(copy, 8, original, 8, word.const_int(size_of::<T>() as u64, false))?;
    Ok(copy)
}

pub(super) fn call_kernel<'c>(
    builder: &Builder<'c>,
    body: FunctionValue<'c>,
    arguments: &[BasicMetadataValueEnum<'c>],
) -> Result<(), Error> {
    let call = builder.build_call(body, arguments, "")?;
    for place in (0..body.count_params()).map(AttributeLoc::Param) {
        body.attributes(place)
            .into_iter()
            .for_each(|attribute| call.add_attribute(place, attribute));
    }
    Ok(())
}

/// Runs the one work-item that it is given, or the lanes from that one on. It is to be inlined.
fn add_item<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernel: &Kernel,
    wide: Option<Wide<'c>>,
) -> Result<FunctionValue<'c>, Error> {
    let item = Opening::new(module, machine, kernel, "alwaysinline")?;
    let Opening { builder, body, arguments, .. } = &item;
    match wide {
        Some(wide) => item.call_wide(
            wide,
            builder.build_load(module.get_context().i64_type(), item.id, "")?.into_int_value(),
        )?,
        None => call_kernel(builder, *body, arguments)?,
    }
    builder.build_return(None)?;
    Ok(item.function)
}

/// Runs as many of the work-items in lanes as fill them, and the rest one by one.
fn add_row<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernel: &Kernel,
    loops: &Loops<'c>,
    wide: Option<Wide<'c>>,
) -> Result<FunctionValue<'c>, Error> {
    let row = Opening::new(module, machine, kernel, "noinline")?;
    let (context, builder) = (module.get_context(), &row.builder);
    let (word, count) = (context.i64_type(), row.function.get_params()[2].into_int_value());
    // Gives the branch that goes on to the next turn.
    let repeat = |[first, end]: [IntValue<'c>; 2],
                  step: u32,
                  name,
                  turn: &dyn Fn(IntValue<'c>) -> Result<(), Error>| {
        let before = builder.get_insert_block().expect("the row has begun");
        let [each, after] = [name, ""].map(|name| context.append_basic_block(row.function, name));
        // A row has a work-item, but the lanes may take all or none.
        if wide.is_some() {
            let is_empty = builder.build_int_compare(IntPredicate::EQ, first, end, "")?;
            builder.build_conditional_branch(is_empty, after, each)?;
        } else {
            builder.build_unconditional_branch(each)?;
        }
        builder.position_at_end(each);
        let phi = builder.build_phi(word, "local_id")?;
        let id = phi.as_basic_value().into_int_value();
        turn(id)?;
        let next = builder.build_int_nuw_add(id, word.const_int(step.into(), false), "")?;
        phi.add_incoming(&[(&first, before), (&next, each)]);
        let latch = builder.build_conditional_branch(
            builder.build_int_compare(IntPredicate::EQ, next, end, "")?,
            after,
            each,
        )?;
        builder.position_at_end(after);
        Ok::<_, Error>(latch)
    };

    let mut first = word.const_zero();
    if let Some(wide) = wide {
        let end =
            builder.build_and(count, word.const_int(!u64::from(wide.width - 1), false), "")?;
        let suits = lanes::images::suit(builder, context, kernel, &row.arguments)?;
        let end = builder.build_select(suits, end, first, "")?.into_int_value();
        loops.leave_alone(repeat([first, end], wide.width, "lanes", &|id| {
            row.call_wide(wide, id)
        })?)?;
        first = end;
    }
    let latch = repeat([first, count], 1, EACH, &|id| {
        builder.build_store(row.id, id)?;
        call_kernel(builder, row.body, &row.arguments)
    })?;
    if wide.is_some() {
        loops.leave_alone(latch)?
    } else {
        loops.mark_loop(latch)?
    }
    builder.build_return(None)?;
    Ok(row.function)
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
                private_copy::<abi::Image>(builder, word, value.into_pointer_value())?.into()
            }
            _ => value.into(),
        });
    }
    Ok(arguments)
}
