//! The execution modes by which a shader asks for IEEE 754 arithmetic. A module has them all, and may be given to a
//! device with only those that it supports.

use ash::vk::{self, ShaderFloatControlsIndependence as Independence};
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::ExecutionMode::{
    self, DenormPreserve, RoundingModeRTE, SignedZeroInfNanPreserve,
};
use rspirv::spirv::{Capability, Op};

const WIDTHS: [u32; 3] = [16, 32, 64];

/// One mode, and what a device has of it.
struct Control {
    mode: ExecutionMode,
    capability: Capability,
    /// What the device may do without it.
    risk: &'static str,
    /// The widths in bits that it cannot be set for.
    lacking: Vec<u32>,
}

/// What a device supports of those modes.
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

    /// Takes out of `module` what the device lacks.
    pub(super) fn fit(&self, module: &mut Module) {
        for Control { mode, capability, lacking, .. } in &self.0 {
            let width = |each: &Instruction| match each.operands[..] {
                [_, Operand::ExecutionMode(named), Operand::LiteralBit32(bits)]
                    if named == *mode =>
                {
                    Some(bits)
                }
                _ => None,
            };
            module
                .execution_modes
                .retain(|each| width(each).is_none_or(|bits| !lacking.contains(&bits)));
            if !module.execution_modes.iter().any(|each| width(each).is_some()) {
                let unused =
                    Instruction::new(Op::Capability, None, None, vec![(*capability).into()]);
                module.capabilities.retain(|each| *each != unused);
            }
        }
    }

    /// What the device lacks and may therefore do, if anything. Halves do not count, as a shader only moves them.
    pub(super) fn shortfall(&self) -> Option<String> {
        let clause = |Control { mode, risk, lacking, .. }: &Control| {
            let types = [(32, "float"), (64, "double")]
                .into_iter()
                .filter(|(bits, _)| lacking.contains(bits));
            let types = Vec::from_iter(types.map(|(_, name)| name)).join(" and ");
            (!types.is_empty()).then(|| format!("lacks {mode:?} for {types}, so it may {risk}"))
        };
        self.0.iter().filter_map(clause).reduce(|all, next| format!("{all}, and {next}"))
    }
}

/// Widths that are not independent must have the same mode, so one that lacks it denies it to the others.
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
    use rspirv::dr::Builder;

    use super::*;

    /// A device that has everything, but DenormPreserve for the widths that are false.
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
                .shader_signed_zero_inf_nan_preserve_float32(true)
                .shader_signed_zero_inf_nan_preserve_float64(true),
        )
    }

    #[test]
    fn a_device_gets_only_the_modes_that_it_has_and_names_the_rest() {
        for (supported, independence, kept, named) in [
            ([true; 3], Independence::NONE, &WIDTHS[..], None),
            ([true, false, true], Independence::ALL, &[16, 64], Some("float")),
            ([false, true, true], Independence::ALL, &[32, 64], None),
            ([false, true, true], Independence::TYPE_32_ONLY, &[32], Some("double")),
            ([false, true, true], Independence::NONE, &[], Some("float and double")),
        ] {
            let mut builder = Builder::new();
            builder.capability(Capability::DenormPreserve);
            for bits in WIDTHS {
                builder.execution_mode(1, DenormPreserve, [bits]);
            }
            let (mut module, device) = (builder.module(), device(supported, independence));
            device.fit(&mut module);
            let widths =
                module.execution_modes.iter().map(|each| each.operands[2].unwrap_literal_bit32());
            assert_eq!(Vec::from_iter(widths), kept);
            assert_eq!(module.capabilities.is_empty(), kept.is_empty());
            let expected = named.map(|types| {
                format!("lacks DenormPreserve for {types}, so it may flush subnormal numbers")
            });
            assert_eq!(device.shortfall(), expected);
        }
    }
}
