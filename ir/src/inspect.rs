//! Small questions about functions, and their attributes.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::ContextRef;
use inkwell::values::{CallSiteValue, FunctionValue, InstructionValue};

/// A function's symbol.
pub fn name(function: FunctionValue) -> String {
    function.get_name().to_string_lossy().into_owned()
}

/// Whether a function has a body, read or not.
pub fn is_defined(function: FunctionValue) -> bool {
    !function.as_global_value().is_declaration()
}

/// A function's instructions, in order.
pub fn instructions(function: FunctionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    function.get_basic_block_iter().flat_map(|block| block.get_instructions())
}

/// The calls in a function.
pub fn calls(
    function: FunctionValue<'_>,
) -> impl Iterator<Item = (InstructionValue<'_>, CallSiteValue<'_>)> {
    instructions(function)
        .filter_map(|instruction| Some((instruction, instruction.try_into().ok()?)))
}

/// The attribute that LLVM calls `name`, with the value 0 if it takes one.
pub fn attribute(context: ContextRef, name: &str) -> Attribute {
    context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0)
}

/// Whether a function has the attribute that LLVM calls `name`.
pub fn has_attribute(function: FunctionValue, place: AttributeLoc, name: &str) -> bool {
    function.get_enum_attribute(place, Attribute::get_named_enum_kind_id(name)).is_some()
}

/// Takes an attribute off a function.
pub fn remove_attribute(function: FunctionValue, name: &str) {
    function.remove_enum_attribute(AttributeLoc::Function, Attribute::get_named_enum_kind_id(name));
}

pub(crate) fn attribute_places(parameters: u32) -> impl Iterator<Item = AttributeLoc> {
    [AttributeLoc::Function, AttributeLoc::Return]
        .into_iter()
        .chain((0..parameters).map(AttributeLoc::Param))
}
