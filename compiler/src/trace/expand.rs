//! Replaces the builtins that access a whole block of memory with accesses that a trace can follow.

use clforge_catalog::{Overload, Type};
use clforge_ir::{Module, calls};

use crate::Error;
use crate::passes::{sub_group_size, substitute};

const PRELUDE: &str =
    "#define LANE get_sub_group_local_id()\n#define MAX_SIZE get_max_sub_group_size()\n";

/// A block read or write of a buffer becomes loads or stores, and an extended copy one plain copy for each line.
pub(super) fn block_accesses(module: &Module) -> Result<(), Error> {
    substitute::calls(
        module,
        module.get_functions().flat_map(calls).collect(),
        PRELUDE,
        |overload| match overload {
            _ if overload.is_extended_copy() => copy_by_lines(overload),
            _ if overload.is_image_block_access() => None,
            _ => overload.is_block_access().then(|| sub_group_size::block_access(overload)),
        },
    )
}

fn copy_by_lines(overload: &Overload) -> Option<String> {
    let [Type::Pointer(to), _, Type::Pointer(from), ..] = overload.parameters[..] else {
        return None;
    };
    let (to, from) = (to.space.name(), from.space.name());
    let [planes, from_line, from_plane, to_line, to_plane, event] =
        match overload.name.ends_with("2D2D") {
            true => ["1", "x7", "0", "x8", "0", "x9"],
            false => ["x7", "x8", "x9", "x10", "x11", "x12"],
        };
    // The first copy is of nothing, and gives an event even if there is no line.
    Some(format!(
        "{to} uchar *to = x0; const {from} uchar *from = x2;
         event_t event = async_work_group_copy(to, from, 0, {event});
         for (size_t z = 0; z < {planes}; z++)
           for (size_t y = 0; y < x6; y++)
             async_work_group_copy(to + (x1 + z * {to_plane} + y * {to_line}) * x4,
                                   from + (x3 + z * {from_plane} + y * {from_line}) * x4, x5 * x4, event);
         return event;"
    ))
}
