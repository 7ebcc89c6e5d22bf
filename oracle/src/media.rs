//! AMD's media operations, from the formulas of their two extensions.

use clforge_catalog::Scalar;

use crate::float::Format;
use crate::integer_value;

/// The sum of the absolute differences of the `bits`-wide parts of two words. With `is_masked`, a part that is 0 in the
/// second is left out.
fn distances(a: u64, b: u64, bits: u32, is_masked: bool) -> u64 {
    let part = |word: u64, index: u32| (word >> (index * bits)) % (1 << bits);
    let counted = (0..32 / bits).filter(|&index| !is_masked || part(b, index) != 0);
    counted.map(|index| part(a, index).abs_diff(part(b, index))).sum()
}

/// The `rank`th least of three numbers. It is undefined for a NaN, and for zeros of both signs.
fn ranked(scalar: Scalar, mut values: [u64; 3], rank: usize) -> Option<u64> {
    if !scalar.is_float() {
        values.sort_by_key(|&bits| integer_value(scalar, bits));
        return Some(values[rank]);
    }
    let value = |bits| Format::of(scalar).value(bits);
    let has_both_zeros = values.contains(&0) && values.contains(&Format::of(scalar).sign());
    values.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
    Some(values[rank])
        .filter(|_| !has_both_zeros && !values.iter().any(|&bits| value(bits).is_nan()))
}

/// One lane of the result, of which the bits of its type count. `scalar` is the element type of the first argument.
/// Returns `None` if the oracle does not know the builtin, and `Some(None)` if the result is undefined.
pub(crate) fn answer(
    name: &str,
    scalar: Scalar,
    arguments: &[&[u64]],
    lane: usize,
) -> Option<Option<u64>> {
    let [a, b, c] = [0, 1, 2].map(|index| arguments.get(index).map_or(0, |lanes| lanes[lane]));
    let byte = |word: u64, index: u64| (word >> (8 * index)) % 256;
    Some(Some(match name {
        "amd_pack" => {
            let reals = arguments[0].iter().map(|&bits| Format::of(scalar).value(bits).trunc());
            let bytes = reals
                .map(|real| (0.0..4_294_967_296.0).contains(&real).then_some(real as u64 % 256));
            return Some((0..).zip(bytes).map(|(index, byte)| Some(byte? << (8 * index))).sum());
        }
        "amd_bitalign" => (a << 32 | b) >> (c % 32),
        "amd_bytealign" => (a << 32 | b) >> (c % 4 * 8),
        "amd_lerp" => {
            (0..4).map(|i| ((byte(a, i) + byte(b, i) + byte(c, i) % 2) / 2) << (8 * i)).sum()
        }
        "amd_sad" | "amd_msad" => c + distances(a, b, 8, name == "amd_msad"),
        "amd_sadhi" => c + (distances(a, b, 8, false) << 16),
        "amd_sadw" => c + distances(a, b, 16, false),
        "amd_sadd" => c + distances(a, b, 32, false),
        "amd_sad4" => {
            c + (0..4).map(|i| distances(arguments[0][i], arguments[1][i], 8, false)).sum::<u64>()
        }
        "amd_qsad" | "amd_mqsad" => {
            let sum = |i: u64| {
                (c >> (16 * i)) % 65536 + distances(a >> (8 * i), b, 8, name == "amd_mqsad")
            };
            (0..4).map(|i| (sum(i) % 65536) << (16 * i)).sum()
        }
        "amd_bfm" => ((1 << (a % 32)) - 1) << (b % 32),
        "amd_bfe" => {
            let (shifted, modulus) = (integer_value(scalar, a) >> (b % 32), 1_i128 << (c % 32));
            let field = shifted.rem_euclid(modulus);
            (if scalar.is_signed() && 2 * field >= modulus.max(2) {
                field - modulus
            } else {
                field
            }) as u64
        }
        "amd_min3" => return Some(ranked(scalar, [a, b, c], 0)),
        "amd_median3" => return Some(ranked(scalar, [a, b, c], 1)),
        "amd_max3" => return Some(ranked(scalar, [a, b, c], 2)),
        _ => (byte(a, name.strip_prefix("amd_unpack")?.parse().ok()?) as f32).to_bits().into(),
    }))
}
