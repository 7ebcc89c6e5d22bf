//! Packs, unpacks and formats values that are held as their bits in a `u64`.

use clforge_catalog::{Numeric, Scalar};
use clforge_oracle::float::Format;
use clforge_oracle::integer_value;
use multiversion::multiversion;

/// The bytes of an array of `ty` with these lanes. Padding and a last partial element are zeros.
pub fn pack(ty: Numeric, lanes: &[u64]) -> Vec<u8> {
    fn pack_as<const SIZE: usize>(ty: Numeric, lanes: &[u64]) -> Vec<u8> {
        let mut slots = vec![[0; SIZE]; lanes.len().div_ceil(ty.width.lanes()) * ty.width.slots()];
        let (given, stride) = runs(ty);
        for (slots, lanes) in slots.chunks_mut(stride).zip(lanes.chunks(given)) {
            slots
                .iter_mut()
                .zip(lanes)
                .for_each(|(slot, lane)| slot.copy_from_slice(&lane.to_le_bytes()[..SIZE]));
        }
        slots.into_flattened()
    }
    [pack_as::<1>, pack_as::<2>, pack_as::<4>, pack_as::<8>][ty.scalar.size().ilog2() as usize](
        ty, lanes,
    )
}

/// The lanes of an array of `ty`, without its padding.
pub fn unpack(ty: Numeric, bytes: &[u8]) -> Vec<u64> {
    unpack_with(ty, bytes, |bits| bits)
}

/// Like [`unpack`], but replaces every NaN with the canonical one, as no promise covers payloads.
#[multiversion(targets("x86_64+avx2"))]
pub fn unpack_canonical(ty: Numeric, bytes: &[u8]) -> Vec<u64> {
    match ty.scalar {
        Scalar::Half => unpack_with(ty, bytes, |bits| Format::of(Scalar::Half).canonical(bits)),
        Scalar::Float => unpack_with(ty, bytes, |bits| Format::of(Scalar::Float).canonical(bits)),
        Scalar::Double => unpack_with(ty, bytes, |bits| Format::of(Scalar::Double).canonical(bits)),
        _ => unpack(ty, bytes),
    }
}

/// Unpacks an array, and applies `change` to each lane. An exhaustive sweep spends much of its time here, so each size
/// has a loop that vectorises.
#[inline(always)]
fn unpack_with(ty: Numeric, bytes: &[u8], change: impl Fn(u64) -> u64) -> Vec<u64> {
    #[inline(always)]
    fn unpack_as<const SIZE: usize>(
        ty: Numeric,
        bytes: &[u8],
        widen: impl Fn([u8; SIZE]) -> u64,
    ) -> Vec<u64> {
        let (slots, (given, stride)) = (bytes.as_chunks::<SIZE>().0, runs(ty));
        let mut lanes = Vec::with_capacity(slots.len());
        for run in slots.chunks(stride) {
            let start = lanes.len();
            lanes.resize(start + given.min(run.len()), 0);
            for (lane, &slot) in lanes[start..].iter_mut().zip(run) {
                *lane = widen(slot);
            }
        }
        lanes
    }
    match ty.scalar.size() {
        1 => unpack_as(ty, bytes, |slot| change(u8::from_le_bytes(slot).into())),
        2 => unpack_as(ty, bytes, |slot| change(u16::from_le_bytes(slot).into())),
        4 => unpack_as(ty, bytes, |slot| change(u32::from_le_bytes(slot).into())),
        _ => unpack_as(ty, bytes, |slot| change(u64::from_le_bytes(slot))),
    }
}

/// The lanes in a run without padding, and the slots from one run to the next.
fn runs(ty: Numeric) -> (usize, usize) {
    if ty.width.lanes() == ty.width.slots() {
        (usize::MAX, usize::MAX)
    } else {
        (ty.width.lanes(), ty.width.slots())
    }
}

/// The bits, with a signalling NaN made quiet. OpenCL does not require signalling NaNs, and a copy can quiet one:
/// without AVX, LLVM returns the third lane of a double3 in an x87 register.
pub fn quieted(scalar: Scalar, bits: u64) -> u64 {
    if scalar.is_float() && Format::of(scalar).is_nan(bits) {
        bits | Format::of(scalar).nan()
    } else {
        bits
    }
}

/// The value and its bits, as in `0x1.8p+0 [0x3fc00000]`.
pub fn show(scalar: Scalar, bits: u64) -> String {
    format!("{} [{bits:#0digits$x}]", literal(scalar, bits), digits = 2 + 2 * scalar.size())
}

/// Formats an error in ULPs. It is rounded up, so that it never looks smaller than it is.
pub fn show_ulps(ulps: f64) -> String {
    match ulps {
        ..1e6 => format!("{:.3}", (ulps * 1000.0).ceil() / 1000.0),
        f64::MAX.. => "inf".into(),
        _ => format!("{ulps:.1e}"),
    }
}

/// The value as a case file would give it.
pub fn literal(scalar: Scalar, bits: u64) -> String {
    if scalar.is_float() {
        Format::of(scalar).hexadecimal(bits)
    } else {
        integer_value(scalar, bits).to_string()
    }
}

#[cfg(test)]
mod tests {
    use clforge_catalog::Width;

    use super::*;

    #[test]
    fn a_three_vector_takes_four_slots() {
        let ty = Scalar::Short.by(Width::Three);
        let bytes = pack(ty, &[1, 2, 0x8003, 4]);
        assert_eq!(bytes, [1, 0, 2, 0, 3, 0x80, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0]);
        assert_eq!(unpack(ty, &bytes), [1, 2, 0x8003, 4, 0, 0]);
    }

    #[test]
    fn values_show_with_their_bits() {
        assert_eq!(show(Scalar::Float, 0x3fc0_0000), "0x1.8p+0 [0x3fc00000]");
        assert_eq!(show(Scalar::Half, 0x8001), "-0x1p-24 [0x8001]");
        assert_eq!(show(Scalar::Char, 0xfe), "-2 [0xfe]");
    }
}
