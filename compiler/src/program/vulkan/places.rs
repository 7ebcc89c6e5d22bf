//! The arrays of words that a shader has in place of one memory.
//!
//! An address is a place's tag in the upper word and an offset in the lower. Until pointers are gone, each comes from
//! a call that names its place.

use clforge_catalog::vulkan::{FIRST_PRIVATE_TAG, LOCAL_TAG};
use clforge_ir::{attribute, byte_offset, freeze, is_defined, replace_globals};
use inkwell::AddressSpace;
use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, GlobalValue, IntValue, PointerValue};

use super::lacks;
use super::resources::Resources;
use crate::Error;
use crate::ffi::{Before, Opcode, Value};
use crate::ffi::{Layout, value_of};
use crate::program::spirv::legalize::instructions;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Local,
    /// The launch's block.
    Block,
    PushConstants,
    /// The argument of this index.
    Buffer(u32),
    /// The same. Its words are its record.
    Image(u32),
    /// A constant of the program.
    Table(u32),
    Private(u32),
}

/// The tags of each kind of place that has a number.
const KIND: u32 = FIRST_PRIVATE_TAG / 4;
const PREFIX: &str = "__clforge_place.";

impl Place {
    pub(super) const fn tag(self) -> u32 {
        match self {
            Self::Local => LOCAL_TAG,
            Self::Block => LOCAL_TAG + 1,
            Self::PushConstants => LOCAL_TAG + 2,
            Self::Buffer(index) => KIND + index,
            Self::Image(index) => 2 * KIND + index,
            Self::Table(number) => 3 * KIND + number,
            Self::Private(number) => FIRST_PRIVATE_TAG + number,
        }
    }

    fn of_symbol(symbol: &str) -> Option<Self> {
        let tag: u32 = symbol.strip_prefix(PREFIX)?.parse().ok()?;
        let numbered = [Self::Buffer, Self::Image, Self::Table, Self::Private];
        let all = numbered.map(|kind| kind(tag % KIND)).into_iter();
        all.chain([Self::Local, Self::Block, Self::PushConstants]).find(|place| place.tag() == tag)
    }

    /// The place that an instruction names. Its operand is the address.
    pub(super) fn named_by(call: Value) -> Option<Self> {
        Self::of_symbol(&call.callee()?)
    }

    pub(super) const fn start(self) -> u64 {
        (self.tag() as u64) << 32
    }

    fn symbol(self) -> String {
        format!("{PREFIX}{}", self.tag())
    }

    fn function<'c>(self, module: &Module<'c>) -> FunctionValue<'c> {
        module.get_function(&self.symbol()).unwrap_or_else(|| {
            let context = module.get_context();
            let ty = context.ptr_type(AddressSpace::default());
            let function = module.add_function(
                &self.symbol(),
                ty.fn_type(&[context.i64_type().into()], false),
                None,
            );
            for name in ["memory", "nounwind", "willreturn"] {
                function.add_attribute(AttributeLoc::Function, attribute(context, name));
            }
            function
        })
    }

    /// Builds a pointer from an address that is in this place, or null.
    pub(super) fn pointer<'c>(
        self,
        module: &Module<'c>,
        builder: &Builder<'c>,
        address: IntValue<'c>,
    ) -> Result<PointerValue<'c>, clforge_ir::Error> {
        let call = builder.build_call(self.function(module), &[address.into()], "")?;
        Ok(call.try_as_basic_value().unwrap_basic().into_pointer_value())
    }

    /// A variable that stands for the place while LLVM optimises, which tells it what no store can change.
    pub(super) fn variable<'c>(self, module: &Module<'c>) -> PointerValue<'c> {
        let variable = module.get_global(&self.variable_name()).unwrap_or_else(|| {
            let bytes = module.get_context().i8_type().array_type(0);
            let variable =
                module.add_global(bytes, Some(AddressSpace::default()), &self.variable_name());
            variable.set_constant(self != Self::Local);
            variable.set_alignment(if self == Self::PushConstants { 4 } else { 128 });
            variable
        });
        variable.as_pointer_value()
    }

    fn variable_name(self) -> String {
        self.symbol() + ".memory"
    }
}

/// Builds the address of the work-group's local memory.
pub(super) fn local_memory<'c>(
    module: &Module<'c>,
    builder: &Builder<'c>,
) -> Result<PointerValue<'c>, clforge_ir::Error> {
    // The frozen zero keeps it from being a constant for now.
    let zero = freeze(builder, module.get_context().i64_type().const_zero().into());
    Ok(byte_offset(builder, Place::Local.variable(module), zero.into_int_value()))
}

/// Gives each variable a place.
pub(super) fn name(module: &Module) -> Result<Resources, Error> {
    let (mut resources, layout) = (Resources::default(), Layout(module));
    let variables: Vec<_> = module.get_globals().collect();
    let places = variables.iter().map(|&variable| place_of(layout, variable, &mut resources));
    let places = places.collect::<Result<Vec<_>, _>>()?;
    for function in module.get_functions().filter(|&f| is_defined(f)).collect::<Vec<_>>() {
        replace_globals(function, &variables, |builder, index| {
            let start = module.get_context().i64_type().const_int(places[index].start(), false);
            // LLVM's own tables for switches have another address space.
            let ty = variables[index].as_pointer_value().get_type();
            Ok(builder.build_pointer_cast(
                places[index].pointer(module, builder, start)?,
                ty,
                "",
            )?)
        })?;
    }

    // They take pointers, and say nothing that the results depend on.
    const HINTS: [&str; 4] = ["llvm.assume", "llvm.invariant.", "llvm.lifetime.", "llvm.prefetch"];
    for call in instructions(module) {
        if call.callee().is_some_and(|callee| HINTS.iter().any(|hint| callee.starts_with(hint))) {
            call.erase(None);
        }
    }
    for variable in instructions(module) {
        if variable.opcode() == Some(Opcode::LLVMAlloca) {
            let count = variable.operand(0).number().ok_or_else(|| {
                lacks("private array of variable length", "a shader has no stack")
            })?;
            let place = resources.add_private(count * layout.size(variable.allocated_type()))?;
            let build = Before::new(module, variable);
            place.function(module);
            let pointer =
                build.call(&place.symbol(), variable.ty(), &[build.integer(64, place.start())]);
            variable.erase(Some(pointer));
        }
    }
    Ok(resources)
}

fn place_of<'c>(
    layout: Layout<'_, 'c>,
    variable: GlobalValue<'c>,
    resources: &mut Resources,
) -> Result<Place, Error> {
    let symbol = variable.get_name().to_string_lossy();
    if let Some(place) = symbol.strip_suffix(".memory").and_then(Place::of_symbol) {
        return Ok(place);
    }
    let name = symbol.trim_end_matches(".cl");
    let contents = variable.get_initializer().filter(|_| variable.is_constant()).map(value_of);
    let contents = contents.ok_or_else(|| {
        lacks(
            format!("program-scope variable such as {name}"),
            "a module has no memory that outlasts a launch",
        )
    })?;
    let mut bytes = vec![0; layout.size(contents.ty()).next_multiple_of(4).max(4) as usize];
    write(layout, contents, &mut bytes).ok_or_else(|| {
        lacks(
            format!("constant that holds an address, such as {name}"),
            "a shader's constants are numbers",
        )
    })?;
    Ok(resources
        .add_table(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()))
}

fn write<'c>(layout: Layout<'_, 'c>, constant: Value<'c>, bytes: &mut [u8]) -> Option<()> {
    let ty = constant.ty();
    if constant.is_blank() {
        return Some(());
    }
    if layout.part(ty, 0).is_none() {
        let size = layout.bits(ty).div_ceil(8) as usize;
        bytes[..size].copy_from_slice(constant.constant_bits()?.to_le_bytes().get(..size)?);
        return Some(());
    }
    (0..).map_while(|index| Some((index, layout.part(ty, index)?.1))).try_for_each(
        |(index, offset)| write(layout, constant.part(index)?, &mut bytes[offset as usize..]),
    )
}
