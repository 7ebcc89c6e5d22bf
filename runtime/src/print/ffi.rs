//! Formats numbers with C's `snprintf`, whose conversions OpenCL adopts. That call is unsafe because nothing checks its
//! arguments against its format, so the format is built here from the argument's own type.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::ptr;

/// A number to print, with its conversion specifier, such as `d` or `f`.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(u64, u8),
    Real(f64, u8),
}

/// The flags, the width and the precision of a conversion.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub(super) flags: &'a [u8],
    pub(super) width: u16,
    pub(super) precision: Option<u16>,
}

/// Formats one number. Returns `None` if a flag is not one of C's, or the specifier does not suit the number's type.
pub(super) fn format(layout: Layout, number: Number) -> Option<Vec<u8>> {
    let (length, letter) = match number {
        Number::Integer(_, letter @ (b'd' | b'i' | b'o' | b'u' | b'x' | b'X')) => {
            (&b"ll"[..], letter)
        }
        Number::Real(_, letter) if b"fFeEgGaA".contains(&letter) => (&b""[..], letter),
        _ => return None,
    };
    let flags =
        Some(layout.flags).filter(|flags| flags.iter().all(|flag| b"-+ #0".contains(flag)))?;
    let format = CString::new([b"%", flags, b"*.*", length, &[letter]].concat()).ok()?;
    let (width, precision) = (i32::from(layout.width), layout.precision.map_or(-1, i32::from));
    // A double has at most 309 digits before its point.
    let mut text =
        vec![0; usize::from(layout.width) + usize::from(layout.precision.unwrap_or(0)) + 400];
    let (start, size) = (text.as_mut_ptr().cast(), text.len());
    // SAFETY: the format takes two ints and then this value's type, and at most `size` bytes are written. The thread's
    // locale is restored before the temporary one is freed.
    let written = unsafe {
        // The application that loaded the driver may have a locale whose decimal point is a comma.
        let plain = libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), ptr::null_mut());
        let own = libc::uselocale(plain);
        let written = match number {
            Number::Integer(value, _) => {
                libc::snprintf(start, size, format.as_ptr(), width, precision, value)
            }
            Number::Real(value, _) => {
                libc::snprintf(start, size, format.as_ptr(), width, precision, value)
            }
        };
        libc::uselocale(own);
        if !plain.is_null() {
            libc::freelocale(plain);
        }
        written
    };
    text.truncate(usize::try_from(written).ok()?);
    Some(text)
}
