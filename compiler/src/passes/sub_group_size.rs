//! Gives a kernel the sub-group size that its `intel_reqd_sub_group_size` asks for.
//!
//! The library's sub-groups have 16 work-items. A smaller sub-group is a cluster of those, so each sub-group function
//! becomes others that stay within the cluster. `sub_group_size.h` has the macros that they use.
//!
//! ```c
//! sub_group_reduce_add(x)   // becomes, for a size of 8,
//! sub_group_clustered_reduce_add(x, 8)
//! ```

use std::collections::HashSet;

use clforge_catalog::abi::SUB_GROUP_SIZE;
use clforge_catalog::{Catalog, Family, Overload, Scalar};
use clforge_ir::{Function, Metadata, Module, Types, Value, calls, is_defined, name, value_of};

use super::signature::kernel_names;
use super::substitute::{self, builtin_of};
use super::{leading_to, reachable};
use crate::Error;
use crate::pipeline::Pass;

const METADATA: &str = "intel_reqd_sub_group_size";

/// The sizes that a kernel can require.
pub const SUB_GROUP_SIZES: [u32; 3] = [4, 8, SUB_GROUP_SIZE];

pub(crate) const PASS: Pass = Pass::new("narrow-sub-groups", |c| narrow_all(&c.module));

/// The size that a kernel requires, if it does.
pub(crate) fn required_by(kernel: Function) -> Option<u32> {
    Some(value_of(kernel).metadata_operands(METADATA).first()?.number()? as u32)
}

/// The functions that lead to a sub-group builtin whose name starts with `prefix`.
fn users<'c>(module: &Module<'c>, prefix: &str) -> HashSet<Function<'c>> {
    let is_chosen = |it: &Overload| it.family == Family::SubGroup && it.name.starts_with(prefix);
    let builtins = module.get_functions().filter(|&function| !is_defined(function));
    leading_to(
        module,
        builtins.filter(|&it| Catalog::get().by_spir_name(&name(it)).is_some_and(is_chosen)),
    )
}

fn kernels<'c>(module: &Module<'c>) -> Vec<Function<'c>> {
    kernel_names(module).iter().filter_map(|name| module.get_function(name)).collect()
}

/// Requires a size of 8 for each kernel that calls Intel's functions, requires no size itself, and whose work-groups must
/// have several rows of 8. Such kernels, as OpenCV's for matrix products, take a row for a sub-group without saying so.
pub(crate) fn infer_from_rows(module: &Module) {
    let has_short_rows = |kernel: &Function| {
        let sizes = value_of(*kernel).metadata_operands("reqd_work_group_size");
        let sizes = Vec::from_iter(sizes.iter().filter_map(|size| size.number()));
        matches!(sizes[..], [8, y, z] if y > 1 || z > 1) && required_by(*kernel).is_none()
    };
    let candidates = Vec::from_iter(kernels(module).into_iter().filter(has_short_rows));
    if candidates.is_empty() {
        return;
    }
    let (users, size) =
        (users(module, "intel_"), Metadata::constant(Types::of(module).integer(32).constant(8)));
    for kernel in candidates.into_iter().filter(|kernel| users.contains(kernel)) {
        value_of(kernel).set_metadata(METADATA, Metadata::node(module, &[size]));
    }
}

fn narrow_all(module: &Module) -> Result<(), Error> {
    let sized =
        kernels(module).into_iter().filter_map(|kernel| Some((kernel, required_by(kernel)?)));
    let sized = Vec::from_iter(sized.filter(|&(_, size)| size != SUB_GROUP_SIZE));
    if sized.is_empty() {
        return Ok(());
    }
    // Kernels of different sizes may share functions, so each gets its own copy of those before any call is replaced.
    let users = users(module, "");
    let sized = Vec::from_iter(sized.into_iter().filter(|(kernel, _)| users.contains(kernel)));
    for &(kernel, size) in &sized {
        if !SUB_GROUP_SIZES.contains(&size) {
            let name = name(kernel);
            return Err(Error::Unsupported(format!(
                "{name} requires sub-groups of {size} work-items, and the sizes are {SUB_GROUP_SIZES:?}"
            )));
        }
        inline_users(kernel, &users)?;
    }
    for size in SUB_GROUP_SIZES {
        let all = sized.iter().filter(|it| it.1 == size).flat_map(|&(kernel, _)| calls(kernel));
        let prelude = format!("#define SIZE {size}U\n{}", include_str!("sub_group_size.h"));
        substitute::calls(module, all.collect(), &prelude, narrowed)?;
    }
    Ok(())
}

fn inline_users<'c>(kernel: Function<'c>, users: &HashSet<Function<'c>>) -> Result<(), Error> {
    let leads_to_one = |call: &Value| {
        builtin_of(*call).is_none()
            && call.called_function().is_some_and(|callee| users.contains(&callee))
    };
    // Without recursion, no chain of calls has more functions than the kernel reaches.
    for _ in reachable([kernel]) {
        let pending = Vec::from_iter(calls(kernel).into_iter().filter(leads_to_one));
        if pending.is_empty() {
            return Ok(());
        }
        pending.into_iter().for_each(|call| _ = call.inline());
    }
    Err(Error::Unsupported(
        "a sub-group function is reached through recursion, which OpenCL C forbids".into(),
    ))
}

/// The body of a sub-group builtin for a cluster, or `None` if the builtin needs no change.
fn narrowed(overload: &Overload) -> Option<String> {
    let whole = &overload.name;
    let name = whole
        .trim_start_matches("intel_")
        .trim_start_matches("sub_group_")
        .trim_start_matches("non_uniform_");
    let value = match name {
        _ if overload.family != Family::SubGroup => return None,
        "get_sub_group_local_id" => "LANE".into(),
        "get_sub_group_id" => "get_local_linear_id() / SIZE".into(),
        "get_sub_group_size" => "min(get_sub_group_size() - FIRST, SIZE)".into(),
        "get_max_sub_group_size" => "MAX_SIZE".into(),
        "get_num_sub_groups" => "CLUSTERS_IN(get_local_size)".into(),
        "get_enqueued_num_sub_groups" => "CLUSTERS_IN(get_enqueued_local_size)".into(),
        _ if name.ends_with("_mask") => format!("(uint4)(OWN_BITS({whole}()), 0, 0, 0)"),
        "ballot" => "(uint4)(VOTES(x0), 0, 0, 0)".into(),
        "all" => "VOTES(x0 == 0) == 0".into(),
        "any" => "VOTES(x0) != 0".into(),
        "elect" => "ctz(VOTES(1)) == LANE".into(),
        "all_equal" => "VOTES(!(x0 == FROM_LANE(x0, ctz(VOTES(1))))) == 0".into(),
        "broadcast_first" => "FROM_LANE(x0, ctz(VOTES(1)))".into(),
        "inverse_ballot"
        | "ballot_bit_count"
        | "ballot_inclusive_scan"
        | "ballot_exclusive_scan" => {
            format!("{whole}(WHOLE_BALLOT(x0))")
        }
        "ballot_find_lsb" | "ballot_find_msb" => format!("{whole}(WHOLE_BALLOT(x0)) - FIRST"),
        "broadcast" | "shuffle" => "FROM_LANE(x0, x1)".into(),
        "rotate" => "FROM_LANE(x0, (LANE + MAX_SIZE + x1 % (int)MAX_SIZE) % MAX_SIZE)".into(),
        "shuffle_down" if overload.parameters.len() == 3 => {
            return Some("FROM_TWO(LANE + x2)".into());
        }
        "shuffle_up" if overload.parameters.len() == 3 => {
            return Some("FROM_TWO(MAX_SIZE + LANE - x2)".into());
        }
        _ if overload.is_block_access() => return Some(block_access(overload)),
        _ if name.starts_with("scan") => return scan(overload, name),
        _ if name.starts_with("reduce") => format!("sub_group_clustered_{name}(x0, SIZE)"),
        // The barrier of the whole sub-group serves a cluster too, and the others already stay within one.
        _ => return None,
    };
    Some(format!("return {value};"))
}

/// The body of a block read or write. For a buffer, the prelude must define `LANE` and `MAX_SIZE`.
pub(crate) fn block_access(overload: &Overload) -> String {
    let data = overload.result.numeric().or_else(|| overload.parameters.last()?.numeric());
    let (name, data) = (&overload.name, data.unwrap_or(Scalar::UInt.into()));
    if overload.is_image_block_access() {
        let rest = if overload.parameters.len() == 3 { ", x2" } else { "" };
        return format!(
            "return {name}(x0, x1 - (int2)(FIRST * sizeof({}), 0){rest});",
            data.scalar
        );
    }
    let (rows, element) = (0..data.width.lanes(), |row| format!("x0[{row} * MAX_SIZE + LANE]"));
    match (overload.result.numeric(), data.width.lanes()) {
        (Some(_), _) => format!("return (T)({});", Vec::from_iter(rows.map(element)).join(", ")),
        (None, 1) => format!("{} = x1;", element(0)),
        (None, _) => rows.map(|row| format!("{} = x1[{row}];", element(row))).collect(),
    }
}

/// The body of a scan, whose name is such as `scan_inclusive_add`.
fn scan(overload: &Overload, name: &str) -> Option<String> {
    let (scalar, (kind, operation)) =
        (overload.operand()?.scalar, name.strip_prefix("scan_")?.split_once('_')?);
    let greatest = if scalar.is_float() {
        "INFINITY".into()
    } else {
        format!("{}UL", u64::MAX >> (64 - scalar.precision()))
    };
    let f = if scalar.is_float() { "f" } else { "" };
    let (identity, combined) = match operation {
        "add" => ("0".into(), "sum + value".into()),
        "mul" => ("1".into(), "sum * value".into()),
        "min" => (greatest, format!("{f}min(sum, value)")),
        "max" if scalar.is_float() => ("-INFINITY".into(), "fmax(sum, value)".into()),
        "max" => (format!("~{greatest}"), "max(sum, value)".into()),
        "and" => ("-1".into(), "sum & value".into()),
        "logical_and" => ("1".into(), "sum & value".into()),
        "or" | "logical_or" => ("0".into(), "sum | value".into()),
        _ => ("0".into(), "sum ^ value".into()),
    };
    let operand = if operation.starts_with("logical") { "x0 != 0" } else { "x0" };
    Some(format!(
        "SCAN({operand}, LANE + {}, {identity}, {combined})",
        u8::from(kind == "inclusive")
    ))
}
