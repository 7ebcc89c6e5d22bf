//! The execution modes by which a shader asks for IEEE 754 arithmetic. A compiled module has them all, but Vulkan
//! forbids a mode that the device does not support.

use ash::vk::{self, ShaderFloatControlsIndependence as Independence};
use rspirv::spirv::ExecutionMode::{
    self, DenormPreserve, RoundingModeRTE, SignedZeroInfNanPreserve,
};
use rspirv::spirv::{Capability, Op};

use super::words::{HEADER_WORDS, instructions, is};

const WIDTHS: [u32; 3] = [16, 32, 64];

/// One execution mode, and a device's support for it.
struct Control {
    mode: ExecutionMode,
    capability: Capability,
    /// What the device may do without the mode.
    risk: &'static str,
    /// The widths in bits for which the mode cannot be set.
    lacking: Vec<u32>,
}

/// A device's support for each float control.
pub(super) struct FloatControls([Control; 3]);

impl FloatControls {
    pub(super) fn new(has: &vk::PhysicalDeviceFloatControlsProperties) -> Self {
        let subnormals = [
            has.shader_denorm_preserve_float16,
            has.shader_denorm_preserve_float32,
            has.shader_denorm_preserve_float64,
        ];
        let nearest = [
            has.shader_rounding_mode_rte_float16,
            has.shader_rounding_mode_rte_float32,
            has.shader_rounding_mode_rte_float64,
        ];
        let specials = [
            has.shader_signed_zero_inf_nan_preserve_float16,
            has.shader_signed_zero_inf_nan_preserve_float32,
            has.shader_signed_zero_inf_nan_preserve_float64,
        ];
        Self([
            Control {
                mode: DenormPreserve,
                capability: Capability::DenormPreserve,
                risk: "flush subnormal numbers",
                lacking: lacking(subnormals, has.denorm_behavior_independence),
            },
            Control {
                mode: RoundingModeRTE,
                capability: Capability::RoundingModeRTE,
                risk: "round toward zero",
                lacking: lacking(nearest, has.rounding_mode_independence),
            },
            Control {
                mode: SignedZeroInfNanPreserve,
                capability: Capability::SignedZeroInfNanPreserve,
                risk: "ignore infinities, NaN and the sign of zero",
                lacking: lacking(specials, Independence::ALL),
            },
        ])
    }

    /// Copies a well-formed module, less each execution mode that the device lacks, and less the capability of a mode that
    /// it lacks for every width which the module names. Every other word stays as it is.
    pub(super) fn remove_unsupported(&self, module: &[u32]) -> Vec<u32> {
        let (header, body) = module.split_at(HEADER_WORDS);
        let mut kept = Vec::from_iter(instructions(body));
        for Control { mode, capability, lacking, .. } in &self.0 {
            let width = |instruction: &[u32]| match *instruction {
                [first, _, named, bits] if is(first, Op::ExecutionMode) => {
                    (named == *mode as u32).then_some(bits)
                }
                _ => None,
            };
            let count = kept.len();
            kept.retain(|each| width(each).is_none_or(|bits| !lacking.contains(&bits)));
            if kept.len() < count && kept.iter().all(|each| width(each).is_none()) {
                kept.retain(|each| !is(each[0], Op::Capability) || each[1] != *capability as u32);
            }
        }
        [header, &kept.concat()].concat()
    }

    /// A clause for each mode that [`Self::remove_unsupported`] removes, which says what the device may do without it.
    pub(super) fn caveats(&self) -> Vec<String> {
        let clause = |Control { mode, risk, lacking, .. }: &Control| {
            let types = WIDTHS.iter().zip(["half", "float", "double"]);
            let types = types.filter(|(bits, _)| lacking.contains(bits)).map(|(_, name)| name);
            let (types, risk) = match Vec::from_iter(types)[..] {
                [] => return None,
                // A shader only moves halves, and computes with floats.
                ["half"] => ("half".into(), String::new()),
                [only] => (only.into(), format!(", and it may {risk}")),
                [ref others @ .., last] => {
                    (format!("{} and {last}", others.join(", ")), format!(", and it may {risk}"))
                }
            };
            Some(format!("lacks {mode:?} for {types}, so each module runs without that mode{risk}"))
        };
        self.0.iter().filter_map(clause).collect()
    }
}

/// The widths for which a mode cannot be set. Widths that are not independent must have the same mode, so one that lacks
/// it denies it to the others.
fn lacking(supported: [vk::Bool32; 3], independence: Independence) -> Vec<u32> {
    let are_tied = |a: u32, b: u32| match independence {
        Independence::ALL => a == b,
        Independence::TYPE_32_ONLY => (a == 32) == (b == 32),
        _ => true,
    };
    let denied = |&bits: &u32| {
        WIDTHS
            .into_iter()
            .zip(supported)
            .any(|(other, has)| has == vk::FALSE && are_tied(bits, other))
    };
    WIDTHS.into_iter().filter(denied).collect()
}

#[cfg(test)]
mod tests {
    use rspirv::binary::Assemble;
    use rspirv::dr::Builder;
    use rspirv::spirv::StorageClass;

    use super::*;

    /// A device with every float control, except `DenormPreserve` for the widths that are false.
    fn device([half, float, double]: [bool; 3], independence: Independence) -> FloatControls {
        FloatControls::new(
            &vk::PhysicalDeviceFloatControlsProperties::default()
                .denorm_behavior_independence(independence)
                .shader_denorm_preserve_float16(half)
                .shader_denorm_preserve_float32(float)
                .shader_denorm_preserve_float64(double)
                .shader_rounding_mode_rte_float16(true)
                .shader_rounding_mode_rte_float32(true)
                .shader_rounding_mode_rte_float64(true)
                .shader_signed_zero_inf_nan_preserve_float16(true)
                .shader_signed_zero_inf_nan_preserve_float32(true)
                .shader_signed_zero_inf_nan_preserve_float64(true),
        )
    }

    /// A module with `DenormPreserve` for these widths. It also has what a rewrite could lose: its generator's number, a
    /// large table, and an instruction that ends in the same words as one of those modes.
    fn module(widths: &[u32]) -> Vec<u32> {
        let mut builder = Builder::new();
        builder.capability(Capability::RoundingModeRTE);
        builder.execution_mode(1, RoundingModeRTE, [32]);
        if !widths.is_empty() {
            builder.capability(Capability::DenormPreserve);
        }
        for &bits in widths {
            builder.execution_mode(1, DenormPreserve, [bits]);
        }
        let word = builder.type_int(32, 0);
        let entries = Vec::from_iter((1..=1000).map(|entry| builder.constant_bit32(word, entry)));
        let array = builder.type_array(word, entries[999]);
        let table = builder.constant_composite(array, entries);
        let pointer = builder.type_pointer(None, StorageClass::Private, array);
        builder.variable(pointer, None, StorageClass::Private, Some(table));
        builder.type_int(DenormPreserve as u32, 32);
        let mut words = builder.module().assemble();
        words[2] = 0x1234_5678;
        words
    }

    #[test]
    fn a_module_loses_only_the_modes_that_the_device_lacks_and_each_loss_is_named() {
        for (supported, independence, kept, named) in [
            ([true; 3], Independence::NONE, &WIDTHS[..], None),
            ([true, false, true], Independence::ALL, &[16, 64], Some("float")),
            ([false, true, true], Independence::ALL, &[32, 64], Some("half")),
            ([false, true, true], Independence::TYPE_32_ONLY, &[32], Some("half and double")),
            ([false, true, true], Independence::NONE, &[], Some("half, float and double")),
        ] {
            let device = device(supported, independence);
            assert!(device.remove_unsupported(&module(&WIDTHS)) == module(kept), "{kept:?}");
            assert!(device.remove_unsupported(&module(kept)) == module(kept), "{kept:?}");
            let expected = named.map(|types| {
                let risk =
                    if types == "half" { "" } else { ", and it may flush subnormal numbers" };
                format!(
                    "lacks DenormPreserve for {types}, so each module runs without that mode{risk}"
                )
            });
            assert_eq!(device.caveats(), Vec::from_iter(expected));
        }
    }
}
