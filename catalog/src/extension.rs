//! Which extensions an overload belongs to.

use crate::{Family, Overload, Scalar, Space, Type, Width};

impl Overload {
    /// The extensions that a device needs for it.
    pub fn extensions(&self) -> Vec<&'static str> {
        // `vload_half` and its kin point to halves on any device.
        let is_operand = |ty: &&Type| {
            self.family != Family::LoadStore
                || !self.name.contains("half")
                || ty.numeric().is_some()
        };
        let types = || {
            self.parameters
                .iter()
                .chain([&self.result])
                .filter(is_operand)
                .filter_map(|ty| ty.element())
        };
        let uses = |scalar| types().any(|ty| ty.scalar == scalar);
        let by_type = [(Scalar::Half, "cl_khr_fp16"), (Scalar::Double, "cl_khr_fp64")];
        let own = match self.family {
            Family::Integer if self.name.starts_with("bit") => Some("cl_khr_extended_bit_ops"),
            Family::Integer if self.name.starts_with("dot") => Some("cl_khr_integer_dot_product"),
            Family::Integer if self.name.starts_with("amd_") => Some(self.media_extension()),
            Family::AsyncCopy if self.is_extended_copy() => Some("cl_khr_extended_async_copies"),
            Family::Synchronization if self.is_clock() => Some("cl_khr_kernel_clock"),
            Family::SubGroup if self.name.starts_with("intel_") => Some(self.intel_extension()),
            Family::Atomic => self.atomic_extension(),
            Family::SubGroup => Some(self.sub_group_extension()),
            _ => None,
        };
        by_type
            .into_iter()
            .filter(|&(scalar, _)| uses(scalar))
            .map(|(_, name)| name)
            .chain(own)
            .chain(self.image_extensions())
            .collect()
    }

    fn media_extension(&self) -> &'static str {
        let is_first =
            ["pack", "align", "lerp", "sadhi", "sad4"].iter().any(|word| self.name.contains(word));
        if is_first || self.name == "amd_sad" { "cl_amd_media_ops" } else { "cl_amd_media_ops2" }
    }

    fn intel_extension(&self) -> &'static str {
        let data = self.result.numeric().or_else(|| self.parameters.last()?.numeric());
        match data.map(|ty| ty.scalar) {
            Some(Scalar::Char | Scalar::UChar) => "cl_intel_subgroups_char",
            // Each of the three later extensions adds the names with `_ui`.
            _ if self.name.contains("_ui") => "cl_intel_subgroups_short",
            Some(Scalar::Short | Scalar::UShort) => "cl_intel_subgroups_short",
            Some(Scalar::ULong) if self.is_block_access() => "cl_intel_subgroups_long",
            _ => "cl_intel_subgroups",
        }
    }

    fn image_extensions(&self) -> Vec<&'static str> {
        let (Family::Image, &[Type::Image(shape, _), ref rest @ ..]) =
            (self.family, &self.parameters[..])
        else {
            return Vec::new();
        };
        let (writes, operands) =
            (self.result == Type::Void, rest.iter().filter_map(|ty| ty.numeric()).count());
        let names_a_level = shape.has_levels() && operands > 1 + usize::from(writes);
        let rows = [
            (shape.is_depth() && !shape.is_multisample(), "cl_khr_depth_images"),
            (shape.is_multisample(), "cl_khr_gl_msaa_sharing"),
            (writes && shape.dimensions() == 3, "cl_khr_3d_image_writes"),
            (names_a_level || self.name.ends_with("mip_levels"), "cl_khr_mipmap_image"),
            (names_a_level && writes, "cl_khr_mipmap_image_writes"),
        ];
        rows.into_iter()
            .filter(|&(needed, _)| needed && !self.is_own())
            .map(|(_, name)| name)
            .collect()
    }

    fn atomic_extension(&self) -> Option<&'static str> {
        let object = self.parameters[0];
        let (scalar, is_local) = (
            object.element()?.scalar,
            matches!(object, Type::Pointer(pointer) if pointer.space == Space::Local),
        );
        let is_extended =
            ["_min", "_max", "_and", "_or", "_xor"].iter().any(|word| self.name.contains(word));
        Some(match (scalar.bits(), self.name.starts_with("atom_"), is_extended, is_local) {
            _ if scalar == Scalar::Half || (scalar.is_float() && self.name.contains("fetch")) => {
                "cl_ext_float_atomics"
            }
            (64, _, false, _) => "cl_khr_int64_base_atomics",
            (64, _, true, _) => "cl_khr_int64_extended_atomics",
            (_, false, ..) => return None,
            (_, _, false, false) => "cl_khr_global_int32_base_atomics",
            (_, _, true, false) => "cl_khr_global_int32_extended_atomics",
            (_, _, false, true) => "cl_khr_local_int32_base_atomics",
            (_, _, true, true) => "cl_khr_local_int32_extended_atomics",
        })
    }

    fn sub_group_extension(&self) -> &'static str {
        /// The first row with a word of the name counts.
        const BY_WORD: [(&[&str], &str); 7] = [
            (
                &["ballot", "_mask", "uniform_broadcast", "broadcast_first"],
                "cl_khr_subgroup_ballot",
            ),
            (&["elect", "uniform_all", "uniform_any"], "cl_khr_subgroup_non_uniform_vote"),
            (&["non_uniform"], "cl_khr_subgroup_non_uniform_arithmetic"),
            (&["rotate"], "cl_khr_subgroup_rotate"),
            (&["clustered"], "cl_khr_subgroup_clustered_reduce"),
            (&["shuffle_up", "shuffle_down"], "cl_khr_subgroup_shuffle_relative"),
            (&["shuffle"], "cl_khr_subgroup_shuffle"),
        ];
        let is_extended = self.operand().is_some_and(|ty| {
            ty.width != Width::One || (ty.scalar.bits() < 32 && !ty.scalar.is_float())
        });
        let basic = if is_extended { "cl_khr_subgroup_extended_types" } else { "cl_khr_subgroups" };
        BY_WORD
            .iter()
            .find(|(words, _)| words.iter().any(|word| self.name.contains(word)))
            .map_or(basic, |row| row.1)
    }
}
