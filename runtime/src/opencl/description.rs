//! What a platform says of its device, and what follows from that.

use std::ffi::CStr;

use clforge_catalog::image::{PixelFormat, Shape};
use clforge_catalog::{Family, Overload, Pointee, Scalar, Space, Type};
use opencl3::context::Context;
use opencl3::device::{CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, CL_FP_DENORM, Device};
use serde::{Deserialize, Serialize};

use super::images;
use crate::Error;

/// What a platform says of its first device.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Description {
    /// The platform's.
    pub name: String,
    /// The driver's.
    pub version: String,
    pub extensions: Vec<String>,
    pub has_generic_pointers: bool,
    pub has_work_group_functions: bool,
    /// Whether a local size need not divide the global one.
    pub has_uneven_groups: bool,
    pub has_subnormal_floats: bool,
    /// The floating-point types that have no subnormal numbers.
    pub flushes: Vec<Scalar>,
    /// The optional features of OpenCL C.
    pub features: Vec<String>,
    /// Whether a build option makes the quotients and square roots of floats correctly rounded.
    pub has_exact_division: bool,
    /// Whether it loads the version of SPIR-V that clforge writes.
    pub takes_spirv: bool,
    /// Those that kernels may read and write.
    pub formats: Vec<(Shape, PixelFormat)>,
}

/// The extensions whose functions clforge's library computes by itself.
const COMPUTED: [&str; 3] =
    ["cl_ext_float_atomics", "cl_khr_extended_bit_ops", "cl_khr_integer_dot_product"];
/// Those whose functions it makes of shuffles.
const SHUFFLED: [&str; 2] = ["cl_khr_subgroup_rotate", "cl_khr_subgroup_shuffle_relative"];

/// The features of OpenCL C that the check of an atomic builtin or a fence needs.
fn features(overload: &Overload) -> Vec<String> {
    let is_ordered = overload.parameters.iter().any(|ty| match ty {
        Type::Pointer(pointer) => matches!(pointer.pointee, Pointee::Atomic(_)),
        other => matches!(other, Type::MemoryOrder | Type::MemoryScope),
    });
    let mut names = Vec::new();
    if is_ordered {
        names.extend(
            ["order_acq_rel", "order_seq_cst", "scope_device"]
                .map(|end| format!("__opencl_c_atomic_{end}")),
        );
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
        let bits = ty.scalar.bits();
        names.extend(
            spaces.map(|space| {
                format!("__opencl_c_ext_fp{bits}_{}_atomic_{operation}", space.name())
            }),
        );
    }
    names
}

impl Description {
    pub(super) fn of(name: String, device: Device, context: &Context) -> Result<Self, Error> {
        let floats = device.single_fp_config()?;
        let configurations =
            [(Scalar::Half, device.half_fp_config().unwrap_or(0)), (Scalar::Float, floats)];
        let flushed = configurations.into_iter().filter(|(_, flags)| flags & CL_FP_DENORM == 0);
        let feature = |name: &[u8]| {
            Some(CStr::from_bytes_until_nul(name).ok()?.to_string_lossy().into_owned())
        };
        let features = device.opencl_c_features().unwrap_or_default();
        Ok(Self {
            flushes: flushed.map(|(scalar, _)| scalar).collect(),
            features: features.iter().filter_map(|each| feature(&each.name)).collect(),
            name,
            version: device.driver_version()?,
            extensions: device.extensions()?.split_whitespace().map(String::from).collect(),
            has_generic_pointers: device.generic_address_space_support().unwrap_or(false),
            has_work_group_functions: device
                .work_group_collective_functions_support()
                .unwrap_or(false),
            has_uneven_groups: device.non_uniform_work_group_support().unwrap_or(false),
            has_subnormal_floats: floats & CL_FP_DENORM != 0,
            has_exact_division: floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
            takes_spirv: device.il_version().is_ok_and(|forms| forms.contains("SPIR-V_1.4")),
            formats: images::formats(context),
        })
    }

    /// What it lacks for a program that uses an extension, with its `own` builtins or with clforge's.
    pub fn lacks_extension(&self, extension: &str, own: bool) -> Option<String> {
        let needed = match extension {
            _ if own => extension,
            _ if COMPUTED.contains(&extension) => return None,
            _ if SHUFFLED.contains(&extension) => "cl_khr_subgroup_shuffle",
            _ => extension,
        };
        // Intel's has all the functions of Khronos's.
        let serves = |name: &String| {
            name == needed || (needed == "cl_khr_subgroups" && name == "cl_intel_subgroups")
        };
        (!self.extensions.iter().any(serves)).then(|| self.without(needed))
    }

    /// Why an overload cannot be checked on it, as its `own` builtin or as clforge's.
    pub(crate) fn lacks(&self, overload: &Overload, own: bool) -> Option<String> {
        let is_generic = |ty: &Type| matches!(ty, Type::Pointer(to) if to.space == Space::Generic);
        let has_formats = |shape| self.formats.iter().any(|&(has, _)| has == shape);
        let mut extensions = overload.extensions();
        let is_double = extensions.contains(&"cl_khr_fp64");
        extensions.extend(match overload.family {
            // The check must set the size of a sub-group.
            Family::SubGroup => Some("cl_intel_required_subgroup_size"),
            Family::Atomic if is_double => Some("cl_khr_int64_base_atomics"),
            _ => None,
        });
        if let Some(lack) = extensions.iter().find_map(|name| self.lacks_extension(name, own)) {
            return Some(lack);
        }
        let mut features = features(overload).into_iter().filter(|_| own);
        if let Some(feature) = features.find(|feature| !self.features.contains(feature)) {
            return Some(self.without(&feature));
        }
        let computes = matches!(overload.family, Family::Math | Family::Geometric) && !is_double;
        Some(match overload.parameters[..] {
            _ if own && overload.is_own() => "only clforge has it".into(),
            _ if !own && computes && !self.has_subnormal_floats => self.without("subnormal floats"),
            [Type::Image(shape, _), ..]
                if shape.is_multisample() || extensions.contains(&"cl_khr_mipmap_image") =>
            {
                images::PLAIN_ONLY.into()
            }
            [Type::Image(shape, _), ..] if !has_formats(shape) => {
                self.without(&format!("{}_t", shape.name()))
            }
            _ if overload.parameters.iter().any(is_generic) && !self.has_generic_pointers => {
                self.without("the generic address space")
            }
            _ if overload.family == Family::WorkGroup && !self.has_work_group_functions => {
                self.without("the work-group functions")
            }
            _ => return None,
        })
    }

    pub(super) fn without(&self, what: &str) -> String {
        format!("{} lacks {what}", self.name)
    }
}
