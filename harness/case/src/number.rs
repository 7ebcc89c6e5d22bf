//! Parses the numbers of a case file.

use clforge_catalog::{Rounding, Scalar};
use clforge_oracle::float::{Format, parse_hexadecimal};

/// Reads an unsigned integer, with C's prefixes for hexadecimal and octal.
pub fn unsigned(text: &str) -> Result<u64, String> {
    let digits = text.strip_prefix('+').unwrap_or(text);
    let (digits, radix) = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let value = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
    value.ok_or_else(|| format!("`{text}` is not a whole number from 0 to 2^64 - 1"))
}

/// Reads a floating-point number, which may be in hexadecimal.
pub fn real(text: &str) -> Result<f64, String> {
    let hexadecimal = text.trim_start_matches(['+', '-']).to_ascii_lowercase().starts_with("0x");
    let value = if hexadecimal { parse_hexadecimal(text) } else { text.parse().ok() };
    value.ok_or_else(|| format!("`{text}` is not a floating-point number"))
}

/// The bits of one value. As in piglit, integers are cut to the type's size, and halves are truncated.
pub fn bits(scalar: Scalar, text: &str) -> Result<u64, String> {
    if scalar.is_float() {
        let rounding = if scalar == Scalar::Half { Rounding::Rtz } else { Rounding::Rte };
        let (value, format) = (real(text)?, Format::of(scalar));
        // A conversion drops the sign of a NaN.
        let sign = if text.starts_with('-') { format.sign() } else { 0 };
        return Ok(Format::of(Scalar::Double).convert(value.to_bits(), format, rounding) | sign);
    }
    let value = match text.strip_prefix('-') {
        Some(magnitude) if scalar.is_signed() => unsigned(magnitude).map(u64::wrapping_neg),
        _ => unsigned(text),
    };
    value
        .map(|value| value & scalar.mask())
        .map_err(|_| format!("`{text}` is not a value of the type {scalar}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use clforge_check::values::literal;

    #[test]
    fn numbers_read_as_in_piglit() {
        for (scalar, text, expected) in [
            (Scalar::Int, "0xffffffff", 0xffff_ffff),
            (Scalar::Char, "-2", 0xfe),
            (Scalar::UInt, "010", 8),
            (Scalar::Long, "-9223372036854775808", 1 << 63),
            (Scalar::Float, "0x10", 0x4180_0000),
            (Scalar::Float, "-0", 0x8000_0000),
            (Scalar::Float, "0.1", 0x3dcc_cccd),
            (Scalar::Float, "-Infinity", 0xff80_0000),
            (Scalar::Float, "-nan", 0xffc0_0000),
            (Scalar::Double, "0x1p-1074", 1),
            (Scalar::Half, "1.0009765", 0x3c00),
            (Scalar::Half, "0xdeadp1", 0x7bff),
        ] {
            assert_eq!(bits(scalar, text), Ok(expected), "{text}");
        }
        for (scalar, text) in [
            (Scalar::UInt, "-1"),
            (Scalar::Int, "1.0"),
            (Scalar::Int, "09"),
            (Scalar::Float, "1.0f"),
            (Scalar::Float, "1,5"),
        ] {
            assert!(bits(scalar, text).unwrap_err().contains(text));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn what_a_message_prints_reads_back(scalar in prop::sample::select(&Scalar::ALL[..]), random: u64) {
            let value = clforge_check::values::unpack_canonical(scalar.into(), &random.to_le_bytes());
            prop_assert_eq!(bits(scalar, &literal(scalar, value[0])), Ok(value[0]));
        }
    }
}
