//! Gives images and samplers their places in a kernel's tables, as IGC does, and says so in its metadata.

use clforge_catalog::ParameterKind;
use clforge_catalog::image::{Access, Shape};
use clforge_lowering::genisa::{INTRINSIC, UNBOUND};
use inkwell::AddressSpace;
use inkwell::context::ContextRef;
use inkwell::module::Module;
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, FunctionValue};

use super::trace::{Origin, Traced};
use crate::Error;

/// A kernel's metadata, with a row for each image and sampler argument: its number, its table and its index.
pub(super) const BINDINGS: &str = "clforge.bindings";
/// The same for each constant sampler: its index, and then its description.
pub(super) const CONSTANT_SAMPLERS: &str = "clforge.constant_samplers";

/// With IGC's numbers for its types of buffer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Table {
    Writable = 1,
    ReadOnly = 2,
    Samplers = 8,
}

/// Within a table, images go by their types in this order.
const ORDER: [Shape; 12] = {
    use Shape::*;
    [
        D1,
        D1Buffer,
        D2,
        D2Depth,
        D2Msaa,
        D2MsaaDepth,
        D3,
        D1Array,
        D2Array,
        D2ArrayDepth,
        D2ArrayMsaa,
        D2ArrayMsaaDepth,
    ]
};

/// The address spaces from here on stand for bindings.
pub(super) const FIRST_SPACE: u32 = 1 << 16;

#[derive(Clone, Copy)]
struct Binding {
    table: Table,
    index: u32,
}

impl Binding {
    fn address_space(self) -> u32 {
        (self.table as u32 + 1) * FIRST_SPACE + self.index
    }

    fn pointer(self, context: ContextRef<'_>) -> BasicValueEnum<'_> {
        let space = AddressSpace::try_from(self.address_space()).unwrap_or_default();
        context.ptr_type(space).const_null().into()
    }

    /// IGC's pointers have types, which its intrinsics' names spell.
    fn suffix(self) -> String {
        let pointee = if self.table == Table::Samplers { "i32" } else { "f32" };
        format!(".p{}{pointee}", self.address_space())
    }
}

/// Buffers come before the writable images, and arguments before the constant samplers.
fn allocate(traced: &Traced) -> Vec<(Origin, Binding)> {
    let mut origins = traced.parameters.clone();
    origins.sort_by_key(|origin| match origin {
        Origin::Image(_, shape, _) => ORDER.iter().position(|each| each == shape),
        _ => None,
    });
    for &origin in traced.operations.iter().flat_map(|operation| &operation.origins).flatten() {
        if !origins.contains(&origin) {
            origins.push(origin);
        }
    }
    let parameters = traced.kernel.parameters.iter();
    let buffers = parameters.filter(|parameter| parameter.kind == ParameterKind::Buffer).count();
    let mut bindings = Vec::<(Origin, Binding)>::new();
    for origin in origins {
        let (table, first) = match origin {
            Origin::Image(_, _, Access::ReadOnly) => (Table::ReadOnly, 0),
            Origin::Image(..) => (Table::Writable, buffers),
            Origin::Sampler(_) | Origin::Constant(_) => (Table::Samplers, 0),
        };
        let taken = bindings.iter().filter(|(_, binding)| binding.table == table).count();
        bindings.push((origin, Binding { table, index: (first + taken) as u32 }));
    }
    bindings
}

/// Attaches metadata, unless there are no rows.
pub(super) fn attach<'c>(
    function: FunctionValue<'c>,
    kind: &str,
    rows: impl IntoIterator<Item = Vec<BasicMetadataValueEnum<'c>>>,
) {
    let context = function.get_type().get_context();
    let rows: Vec<_> = rows.into_iter().map(|row| context.metadata_node(&row).into()).collect();
    if !rows.is_empty() {
        function
            .as_global_value()
            .set_metadata(context.metadata_node(&rows), context.get_kind_id(kind));
    }
}

/// Leaves only the queries, each on a kernel's own parameter.
pub(super) fn to_tables<'c>(
    module: &Module<'c>,
    kernels: Vec<Traced<'_, 'c>>,
) -> Result<(), Error> {
    let context = module.get_context();
    let number = |number: u32| context.i32_type().const_int(number.into(), false);
    for traced in kernels {
        let bindings = allocate(&traced);
        let binding = |origin| {
            let found = bindings.iter().find(|&&(each, _)| each == origin);
            found.expect("each origin has been allocated").1
        };
        for operation in &traced.operations {
            let (stem, origins) = (&operation.stem, operation.origins.iter().flatten());
            if operation.is_query() {
                operation.redirect(module, &[UNBOUND, stem].concat(), |origin| {
                    traced.parameter(origin).expect("a constant has answered its queries")
                })?;
            } else if stem.starts_with('v') {
                // The video intrinsics take bare indices.
                let symbol = [INTRINSIC, stem].concat();
                operation
                    .redirect(module, &symbol, |origin| number(binding(origin).index).into())?;
            } else {
                let suffixes: String = origins.map(|&origin| binding(origin).suffix()).collect();
                let symbol = [INTRINSIC, stem, &suffixes].concat();
                operation.redirect(module, &symbol, |origin| binding(origin).pointer(context))?;
            }
        }

        let row = |numbers: &[u32]| Vec::from_iter(numbers.iter().map(|&each| number(each).into()));
        let (mut of_arguments, mut of_constants) = (Vec::new(), Vec::new());
        for (origin, Binding { table, index }) in bindings {
            match origin {
                Origin::Image(argument, ..) | Origin::Sampler(argument) => {
                    of_arguments.push(row(&[argument, table as u32, index]))
                }
                Origin::Constant(sampler) => {
                    of_constants.push([row(&[index]), row(&sampler.description())].concat())
                }
            }
        }
        attach(traced.function, BINDINGS, of_arguments);
        attach(traced.function, CONSTANT_SAMPLERS, of_constants);
    }
    Ok(())
}
