//! Determines which version of OpenCL C and which optional features a device has, and which an overload needs.
//!
//! OpenCL 3.0 made much of 2.0 optional, and added queries for those features. An older device lacks the queries, so
//! its features are inferred from its version.

use std::ffi::CStr;

use clforge_catalog::image::Access;
use clforge_catalog::{Overload, Pointee, Space, Type};
use opencl3::device::Device;

use crate::error::Error;

pub(super) const SUB_GROUPS: &str = "__opencl_c_subgroups";
const READ_WRITE_IMAGES: &str = "__opencl_c_read_write_images";
const ORDERED_ATOMICS: [&str; 3] = [
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
];

/// The device queries of `cl_ext_float_atomics`, each with the bit width of its type.
const FLOAT_ATOMIC_QUERIES: [(u32, u32); 3] = [(16, 0x4233), (32, 0x4231), (64, 0x4232)];

/// Parses the version in text such as `OpenCL 2.1 vendor` or `OpenCL C 1.2`, and multiplies it by ten.
pub(super) fn version_in(text: &str) -> Option<u32> {
    let number = text.split_whitespace().find(|word| word.contains('.'))?;
    let (major, rest) = number.split_once('.')?;
    Some(10 * u32::from(major.parse::<u8>().ok()?) + rest.chars().next()?.to_digit(10)?)
}

/// The latest version of OpenCL C that a device compiles, times ten. `api` is its OpenCL version, also times ten.
pub(super) fn version(device: Device, api: u32) -> u32 {
    // From 3.0 on, `CL_DEVICE_OPENCL_C_VERSION` gives the latest fully backwards compatible version, which is often
    // 1.2.
    if api >= 30 {
        return 30;
    }
    device.opencl_c_version().ok().and_then(|text| version_in(&text)).unwrap_or(api.min(20))
}

/// The features of a device that compiles this `version`, under their OpenCL C 3.0 names. For an older device, the list
/// has only the features that [`features_for`] may ask for.
pub(super) fn features(device: Device, version: u32) -> Result<Vec<String>, Error> {
    let text = |name: &[u8]| Some(CStr::from_bytes_until_nul(name).ok()?.to_string_lossy().into());
    let mut features: Vec<String> = match version {
        30.. => {
            let listed = device.opencl_c_features().unwrap_or_default();
            listed.iter().filter_map(|each| text(&each.name)).collect()
        }
        20.. => ORDERED_ATOMICS.into_iter().chain([READ_WRITE_IMAGES]).map(String::from).collect(),
        _ => return Ok(Vec::new()),
    };
    if version < 30 && device.extensions()?.contains("cl_ext_float_atomics") {
        for (bits, query) in FLOAT_ATOMIC_QUERIES {
            let answer = device.get_data(query).ok().and_then(|bytes| bytes.try_into().ok());
            features.extend(float_atomics(bits, answer.map_or(0, u64::from_ne_bytes)));
        }
    }
    Ok(features)
}

fn float_atomic(bits: u32, space: Space, operation: &str) -> String {
    format!("__opencl_c_ext_fp{bits}_{}_atomic_{operation}", space.name())
}

/// Converts a `cl_device_fp_atomic_capabilities_ext` bit field to the names of features.
fn float_atomics(bits: u32, capabilities: u64) -> Vec<String> {
    let mut features = Vec::new();
    for (first, space) in [(0, Space::Global), (16, Space::Local)] {
        let operations = (first..).zip(["load_store", "add", "min_max"]);
        let had = operations.filter(|(bit, _)| capabilities >> bit & 1 == 1);
        features.extend(had.map(|(_, operation)| float_atomic(bits, space, operation)));
    }
    features
}

fn is_ordered(overload: &Overload) -> bool {
    overload.parameters.iter().any(|ty| match ty {
        Type::Pointer(pointer) => matches!(pointer.pointee, Pointee::Atomic(_)),
        other => matches!(other, Type::MemoryOrder | Type::MemoryScope),
    })
}

/// The first version of OpenCL C that has an overload, times ten. It covers what no feature or extension indicates.
pub(super) fn version_for(overload: &Overload) -> u32 {
    match (overload.name.as_str(), &overload.parameters[..]) {
        _ if is_ordered(overload) => 20,
        (
            "ctz"
            | "get_enqueued_local_size"
            | "get_enqueued_num_sub_groups"
            | "get_global_linear_id"
            | "get_local_linear_id"
            | "work_group_barrier",
            _,
        ) => 20,
        ("popcount", _) => 12,
        (name, [_, second, ..]) if name.starts_with("read_image") && *second != Type::Sampler => 12,
        _ => 10,
    }
}

/// The features that a platform's own compiler needs in order to check an overload.
pub(super) fn features_for(overload: &Overload) -> Vec<String> {
    let mut names = Vec::new();
    if is_ordered(overload) {
        names.extend(ORDERED_ATOMICS.map(String::from));
    }
    if let [Type::Image(_, Access::ReadWrite), ..] = overload.parameters[..] {
        names.push(READ_WRITE_IMAGES.into());
    }
    if let [object @ Type::Pointer(pointer), ..] = overload.parameters[..]
        && let Some(ty) =
            object.element().filter(|_| overload.extensions().contains(&"cl_ext_float_atomics"))
    {
        let has = |words: [&str; 2]| words.iter().any(|word| overload.name.contains(word));
        let operation = if has(["add", "sub"]) {
            "add"
        } else if has(["min", "max"]) {
            "min_max"
        } else {
            "load_store"
        };
        let spaces = [Space::Global, Space::Local]
            .into_iter()
            .filter(|space| [*space, Space::Generic].contains(&pointer.space));
        names.extend(spaces.map(|space| float_atomic(ty.scalar.bits(), space, operation)));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_before_the_vendors_text() {
        let texts = ["OpenCL 2.1 AMD-APP (3.5)", "OpenCL C 1.2 ", "OpenCL 3.0", "OpenCL"];
        assert_eq!(texts.map(version_in), [Some(21), Some(12), Some(30), None]);
    }

    #[test]
    fn the_capabilities_of_float_atomics_become_features() {
        assert_eq!(
            float_atomics(32, 1 << 1 | 1 << 18),
            ["__opencl_c_ext_fp32_global_atomic_add", "__opencl_c_ext_fp32_local_atomic_min_max"]
        );
    }
}
