//! Formats what a launch's printf calls left in its print buffer. `clforge.h` describes the records.

mod ffi;

use std::sync::LazyLock;

use clforge_catalog::abi::PrintBuffer;
use regex::bytes::{Captures, Regex};

use ffi::{Layout, Number};

/// The output of a print buffer as text, for a report. A byte that is not UTF-8 is shown as in `\xe9`.
pub fn printed_text(buffer: &[u8]) -> String {
    let bytes = printed_bytes(buffer);
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}

/// Formats the records in the buffer of an [`Argument::PrintBuffer`](crate::Argument::PrintBuffer). A conversion that is
/// invalid, or does not suit its argument, is copied to the output unchanged.
pub fn printed_bytes(buffer: &[u8]) -> Vec<u8> {
    let Some((header, records)) = buffer.split_at_checked(size_of::<PrintBuffer>()) else {
        return Vec::new();
    };
    let header: PrintBuffer = bytemuck::pod_read_unaligned(header);
    let (mut rest, mut text) = (&records[..records.len().min(header.used as usize)], Vec::new());
    let mut pieces = std::iter::from_fn(|| {
        let size = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
        rest.split_off(..size as usize)
    });
    while let (Some(count), Some(format)) = (pieces.next(), pieces.next()) {
        let arguments: Vec<_> = pieces.by_ref().take(unsigned(count) as usize).collect();
        text.extend(call(format, &arguments));
    }
    if header.lost_calls > 0 {
        text.extend(
            format!("[the print buffer was full, and {} calls were lost]\n", header.lost_calls)
                .bytes(),
        );
    }
    text
}

fn call(format: &[u8], arguments: &[&[u8]]) -> Vec<u8> {
    // OpenCL C lacks C's `*` and the length modifiers `ll`, `j`, `z` and `t`, but kernels use them anyway. The
    // pattern's second alternative matches any invalid text that the kernel treated as a conversion.
    static CONVERSION: LazyLock<Regex> = LazyLock::new(|| {
        let valid = r"([-+ #0]*)(\*|\d*)(\.\*|\.\d*)?(?:v(2|3|4|8|16))?(hh|hl|h|ll|[ljzt])?([diouxXfFeEgGaAcsp])";
        Regex::new(&format!("(?s-u)%(?:{valid}|.*?[diouxXfFeEgGaAcsp%])"))
            .expect("the pattern is valid")
    });
    let mut arguments = arguments.iter();
    let replace = |found: &Captures| {
        let stars = found[0].iter().filter(|&&byte| byte == b'*').count();
        let for_stars = Vec::from_iter(arguments.by_ref().take(stars).copied());
        match &found[0] {
            b"%%" => b"%".to_vec(),
            [.., b'%'] => found[0].to_vec(),
            _ => arguments
                .next()
                .and_then(|argument| conversion(found, &for_stars, argument))
                .unwrap_or_else(|| found[0].to_vec()),
        }
    };
    CONVERSION.replace_all(format, replace).into_owned()
}

fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Formats one conversion, or returns `None` if it is invalid. `for_stars` has an argument for each `*`.
fn conversion(found: &Captures, for_stars: &[&[u8]], argument: &[u8]) -> Option<Vec<u8>> {
    let part = |index| found.get(index).map(|part| part.as_bytes());
    let decimal = |digits: &[u8]| {
        if digits.is_empty() { Some(0) } else { str::from_utf8(digits).ok()?.parse::<u16>().ok() }
    };
    let mut for_stars = for_stars.iter().map(|bytes| unsigned(bytes) as i32);
    let mut amount = |text: &[u8]| match text {
        b"*" => for_stars.next(),
        digits => decimal(digits).map(i32::from),
    };
    // As in C, a negative width stands for the flag `-`, and a negative precision for none.
    let width = amount(part(2)?)?;
    let flags = [part(1)?, if width < 0 { b"-" } else { b"" }].concat();
    let precision = part(3).map_or(Some(-1), |text| amount(&text[1..]))?;
    let precision = (precision >= 0).then(|| u16::try_from(precision)).transpose().ok()?;
    let layout = Layout { flags: &flags, width: width.unsigned_abs().try_into().ok()?, precision };
    let letter = part(6)?[0];
    match letter {
        b's' => {
            return Some(padded(
                layout,
                &argument[..argument.len().min(precision.map_or(usize::MAX, usize::from))],
            ));
        }
        b'c' => return Some(padded(layout, argument.get(..1)?)),
        b'p' => return Some(padded(layout, format!("{:#x}", unsigned(argument)).as_bytes())),
        _ => {}
    }
    let lanes = part(4).map_or(Some(1), decimal)? as usize;
    // A `long long` has 128 bits in OpenCL C, but a kernel that prints one means C's, which has 64.
    let argument = if lanes == 1 && argument.len() == 16 && b"diouxX".contains(&letter) {
        &argument[..8]
    } else {
        argument
    };
    let size = argument.len() / lanes.next_power_of_two();
    // A scalar argument was promoted to `int`, so `hh` and `h` truncate it again.
    let kept = match part(5) {
        Some(b"hh") => 1,
        Some(b"h") => 2,
        _ => size,
    };
    let lane = |bytes: &[u8]| {
        let (bits, unused) = (unsigned(bytes), 64 - 8 * kept.min(size));
        ffi::format(
            layout,
            match (letter, size) {
                (b'd' | b'i', _) => {
                    Number::Integer((((bits << unused) as i64) >> unused) as u64, letter)
                }
                (b'o' | b'u' | b'x' | b'X', _) => Number::Integer(bits << unused >> unused, letter),
                (_, 2) => Number::Real(half::f16::from_bits(bits as u16).into(), letter),
                (_, 4) => Number::Real(f32::from_bits(bits as u32).into(), letter),
                (_, 8) => Number::Real(f64::from_bits(bits), letter),
                _ => return None,
            },
        )
    };
    let lanes = [1, 2, 4, 8].contains(&size).then(|| argument.chunks(size).take(lanes))?;
    Some(lanes.map(lane).collect::<Option<Vec<_>>>()?.join(&b','))
}

fn padded(layout: Layout, text: &[u8]) -> Vec<u8> {
    let blanks = vec![b' '; usize::from(layout.width).saturating_sub(text.len())];
    if layout.flags.contains(&b'-') { [text, &blanks].concat() } else { [&blanks, text].concat() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_conversion_that_makes_no_sense_stays_text() {
        let int = &(-3_i32).to_le_bytes()[..];
        for format in ["%n%%", "%v8hd", "%99999999d", "%*d", "%v5d", "%v4f"] {
            assert_eq!(call(format.as_bytes(), &[int]), format.as_bytes());
        }
        assert_eq!(call(b"%d %d 100%", &[int]), b"-3 %d 100%");
    }

    #[test]
    fn a_star_takes_an_argument() {
        let ints = [4, 7, -4, 7, 5, 3, 7, -1, 7, 1 << 20, 7, 8].map(i32::to_le_bytes);
        let arguments = ints.each_ref().map(|int| &int[..]);
        assert_eq!(call(b"%*d|%0*d|%*.*d|%.*d|%*d|%d", &arguments), b"   7|7   |  007|7|%*d|8");
    }

    #[test]
    fn the_lengths_of_c_are_taken() {
        let (long, wide) = (&(-4_i64).to_le_bytes()[..], &(u128::MAX - 1).to_le_bytes()[..]);
        let printed =
            call(b"%zu %lld %jd %td %lli %i %#llx", &[long, long, long, long, wide, wide, wide]);
        assert_eq!(printed, b"18446744073709551612 -4 -4 -4 -2 -2 0xfffffffffffffffe");
    }

    #[test]
    fn a_report_shows_each_byte() {
        let header = PrintBuffer { capacity: 0, used: u64::MAX, lost_calls: 0 };
        let records = b"\x04\0\0\0\0\0\0\0\x03\0\0\0\xc3\xa9\xe9";
        assert_eq!(printed_text(&[bytemuck::bytes_of(&header), records].concat()), "é\\xe9");
    }

    #[test]
    fn a_damaged_buffer_gives_what_is_whole() {
        let header = PrintBuffer { capacity: 0, used: u64::MAX, lost_calls: 0 };
        let records = b"\x04\0\0\0\0\0\0\0\x02\0\0\0hi\x04\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff";
        assert_eq!(printed_text(&[bytemuck::bytes_of(&header), records].concat()), "hi");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn integers_print_as_rust_prints_them(
            values: [i64; 16],
            lanes in prop::sample::select(&[2_usize, 3, 4, 8, 16][..]),
            (length, size) in prop::sample::select(&[("hh", 1), ("h", 2), ("hl", 4), ("l", 8)][..]),
            width in 1..30_usize,
        ) {
            let slots = &values[..lanes.next_power_of_two()];
            let bytes = Vec::from_iter(slots.iter().flat_map(|value| value.to_le_bytes().into_iter().take(size)));
            let unused = 64 - 8 * size;
            let each = |show: &dyn Fn(i64) -> String| {
                Vec::from_iter(values[..lanes].iter().map(|&value| show(value << unused))).join(",")
            };
            for (flags, letter, expected) in [
                ("+", 'd', each(&|value| format!("{:+width$}", value >> unused))),
                ("0", 'i', each(&|value| format!("{:0width$}", value >> unused))),
                ("-", 'u', each(&|value| format!("{:<width$}", value as u64 >> unused))),
                ("", 'X', each(&|value| format!("{:width$X}", value as u64 >> unused))),
            ] {
                let format = format!("%{flags}{width}v{lanes}{length}{letter}");
                prop_assert_eq!(call(format.as_bytes(), &[&bytes]), expected.as_bytes());
            }
        }

        #[test]
        fn reals_print_as_rust_prints_them(value in prop::num::f64::NORMAL, width in 1..40_usize, digits in 0..40_usize) {
            let printed = call(format!("%{width}.{digits}f").as_bytes(), &[&value.to_le_bytes()]);
            prop_assert_eq!(printed, format!("{value:width$.digits$}").into_bytes());
        }

        #[test]
        fn no_format_loses_the_text_before_it(
            before in "[^%]{0,8}",
            format in "(%[-+ #0]{0,2}[0-9*]{0,6}[.v]?[0-9]{0,2}[hl]{0,2}[a-z%]){1,4}",
            arguments in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..70), 0..4),
        ) {
            let arguments = Vec::from_iter(arguments.iter().map(Vec::as_slice));
            let expected = [before.as_bytes(), &call(format.as_bytes(), &arguments)].concat();
            prop_assert_eq!(call((before + &format).as_bytes(), &arguments), expected);
        }
    }
}
