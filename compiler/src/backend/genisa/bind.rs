//! Gives images and samplers their places in a kernel's tables, as IGC does, and says so in its metadata.
//!
//! An operation then names its image by a null pointer, whose address space encodes the table and the index:
//!
//! ```llvm
//! call @__clforge_igc_ldptr.v4f32(..., ptr addrspace(1) %image, ...)   ; becomes
//! call @llvm.genx.GenISA.ldptr.v4f32.p196608f32(..., ptr addrspace(196608) null, ...)
//! ```

use clforge_catalog::ParameterKind;
use clforge_catalog::image::{Access, Shape};
use clforge_ir::{Function, Metadata, Module, Types, value_of};
use clforge_lowering::genisa::{INTRINSIC, UNBOUND};

use super::origins::{self, Origin, Traced};
use crate::pipeline::Pass;

pub(super) const PASS: Pass = Pass::new("bind-images", |c| {
    origins::follow(c)?.iter().for_each(|traced| to_tables(&c.module, traced));
    Ok(())
});

/// A kernel's metadata, with a row for each image and sampler argument: its number, its table and its index.
pub(super) const BINDINGS: &str = "clforge.bindings";
/// A kernel's metadata, with a row for each constant sampler: its index, and then its description.
pub(super) const CONSTANT_SAMPLERS: &str = "clforge.constant_samplers";

/// The tables of bindings, with IGC's numbers for its types of buffer.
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

    /// IGC's pointers have types, which its intrinsics' names spell.
    fn suffix(self) -> String {
        let pointee = if self.table == Table::Samplers { "i32" } else { "f32" };
        format!(".p{}{pointee}", self.address_space())
    }
}

/// Gives each image and sampler its binding. Buffers come before the writable images, and arguments before the
/// constant samplers.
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
    module: &Module<'c>,
    function: Function<'c>,
    kind: &str,
    rows: impl IntoIterator<Item = Vec<Metadata<'c>>>,
) {
    let rows = Vec::from_iter(rows.into_iter().map(|row| Metadata::node(module, &row)));
    if !rows.is_empty() {
        value_of(function).set_metadata(kind, Metadata::node(module, &rows));
    }
}

/// Binds one kernel's operations. Only the queries stay unbound, each on the kernel's own parameter.
fn to_tables<'c>(module: &Module<'c>, traced: &Traced<'_, 'c>) {
    let (types, bindings) = (Types::of(module), allocate(traced));
    let number = |number: u32| types.integer(32).constant(number.into());
    let binding = |origin| {
        let found = bindings.iter().find(|&&(each, _)| each == origin);
        found.expect("each origin has been allocated").1
    };
    for operation in &traced.operations {
        let (stem, origins) = (&operation.stem, operation.origins.iter().flatten());
        if operation.is_query() {
            let parameter =
                |origin| traced.parameter(origin).expect("a constant has answered its queries");
            operation.redirect(&[UNBOUND, stem].concat(), parameter);
        } else if stem.starts_with('v') {
            // The video intrinsics take bare indices.
            operation.redirect(&[INTRINSIC, stem].concat(), |origin| number(binding(origin).index));
        } else {
            let suffixes: String = origins.map(|&origin| binding(origin).suffix()).collect();
            let pointer = |origin| types.pointer(binding(origin).address_space()).zero();
            operation.redirect(&[INTRINSIC, stem, &suffixes].concat(), pointer);
        }
    }

    let row = |numbers: &[u32]| {
        Vec::from_iter(numbers.iter().map(|&each| Metadata::constant(number(each))))
    };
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
    attach(module, traced.function, BINDINGS, of_arguments);
    attach(module, traced.function, CONSTANT_SAMPLERS, of_constants);
}
