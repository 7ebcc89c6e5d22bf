//! Queries the capabilities of an OpenCL device, and derives which overloads can be checked on it.

use clforge_catalog::image::{PixelFormat, Shape};
use clforge_catalog::{Family, Overload, Scalar, Space, Type};
use opencl3::context::Context;
use opencl3::device::{CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, CL_FP_DENORM, Device};
use serde::{Deserialize, Serialize};

use super::{images, language};
use crate::error::Error;

/// The capabilities that an OpenCL platform reports for its first device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Description {
    /// The platform's name.
    pub name: String,
    /// The driver's version.
    pub version: String,
    /// The latest version of OpenCL C that the device compiles, times ten.
    pub language: u32,
    pub extensions: Vec<String>,
    pub has_generic_pointers: bool,
    pub has_work_group_functions: bool,
    /// Whether the device supports non-uniform work-groups, whose local size need not divide the global size.
    pub has_non_uniform_groups: bool,
    /// The maximum number of work-items in a work-group.
    pub max_group_size: u64,
    pub has_subnormal_floats: bool,
    /// The floating-point types whose subnormal numbers the device flushes to zero.
    pub flushes: Vec<Scalar>,
    /// The optional features of OpenCL C that the device has.
    pub features: Vec<String>,
    /// Whether the device supports `-cl-fp32-correctly-rounded-divide-sqrt`.
    pub has_exact_division: bool,
    /// Whether the device loads the version of SPIR-V that clforge writes.
    pub takes_spirv: bool,
    /// The image formats that kernels may read and write.
    pub formats: Vec<(Shape, PixelFormat)>,
}

/// The extensions that clforge's library implements with no support from the device.
const COMPUTED: [&str; 6] = [
    "cl_amd_media_ops",
    "cl_amd_media_ops2",
    "cl_khr_extended_async_copies",
    "cl_ext_float_atomics",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
];
/// The extensions that clforge's library implements with `cl_khr_subgroup_shuffle`.
const SHUFFLED: [&str; 6] = [
    "cl_intel_subgroups",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_long",
    "cl_intel_subgroups_short",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle_relative",
];

impl Description {
    pub(super) fn of(name: String, device: Device, context: &Context) -> Result<Self, Error> {
        let floats = device.single_fp_config()?;
        let configurations =
            [(Scalar::Half, device.half_fp_config().unwrap_or(0)), (Scalar::Float, floats)];
        let flushed = configurations.into_iter().filter(|(_, flags)| flags & CL_FP_DENORM == 0);
        let api = language::version_in(&device.version()?).unwrap_or(12);
        let language = language::version(device, api);
        let features = language::features(device, language)?;
        // OpenCL 2 requires these capabilities, and only OpenCL 3 has queries for them.
        let has = |query: fn(&Device) -> opencl3::Result<bool>| match language {
            30.. => query(&device).unwrap_or(false),
            _ => language >= 20,
        };
        let lists = |feature: &str| features.iter().any(|each| each == feature);
        let mut extensions =
            Vec::from_iter(device.extensions()?.split_whitespace().map(String::from));
        // Both the sub-group feature and Intel's extension provide the functions of `cl_khr_subgroups`.
        if lists(language::SUB_GROUPS) || extensions.iter().any(|name| name == "cl_intel_subgroups")
        {
            extensions.push("cl_khr_subgroups".into());
        }
        Ok(Self {
            flushes: flushed.map(|(scalar, _)| scalar).collect(),
            name,
            version: device.driver_version()?,
            language,
            extensions,
            has_generic_pointers: has(Device::generic_address_space_support),
            has_work_group_functions: has(Device::work_group_collective_functions_support),
            has_non_uniform_groups: has(Device::non_uniform_work_group_support),
            max_group_size: device.max_work_group_size()? as u64,
            features,
            has_subnormal_floats: floats & CL_FP_DENORM != 0,
            has_exact_division: floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
            // clCreateProgramWithIL came with OpenCL 2.1.
            takes_spirv: api >= 21
                && device.il_version().is_ok_and(|forms| forms.contains("SPIR-V_1.4")),
            formats: images::formats(context),
        })
    }

    /// Whether this is PoCL, which compiles a kernel for each work-group size just before the launch's event becomes
    /// `CL_RUNNING`. Other drivers need not show that status, so a kernel that hangs could look like one that compiles.
    pub(crate) fn compiles_within_a_launch(&self) -> bool {
        self.name == "Portable Computing Language"
    }

    /// Why the device cannot run a program that uses `extension`, or `None` if it can. With `own` the program calls the
    /// platform's builtins, and otherwise clforge's.
    pub fn lacks_extension(&self, extension: &str, own: bool) -> Option<String> {
        let needed = match extension {
            _ if own => extension,
            _ if COMPUTED.contains(&extension) => return None,
            _ if SHUFFLED.contains(&extension) => "cl_khr_subgroup_shuffle",
            _ => extension,
        };
        (!self.extensions.iter().any(|name| name == needed)).then(|| self.without(needed))
    }

    /// Why an overload cannot be checked on the device, or `None` if it can. With `own` the platform's builtin is
    /// checked, and otherwise clforge's.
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
        let version = language::version_for(overload);
        if own && self.language < version {
            return Some(self.without(&format!("OpenCL C {}.{}", version / 10, version % 10)));
        }
        let mut features = language::features_for(overload).into_iter().filter(|_| own);
        if let Some(feature) = features.find(|feature| !self.features.contains(feature)) {
            return Some(self.without(&feature));
        }
        let computes = matches!(overload.family, Family::Math | Family::CrMath | Family::Geometric)
            && !is_double;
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
