//! Validates the options of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use std::ffi::OsString;

use clforge_compiler::{CORRECTLY_ROUNDED_MATH, check_build_options, split_build_options};

use crate::cl::*;
use crate::error::{Error, OrFail, Result, ensure};

/// Options for both the compiler and the linker. They only permit optimisations, so a link may ignore them.
const OF_BOTH: [&str; 6] = [
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-unsafe-math-optimizations",
];

const OF_THE_COMPILER: [&str; 13] = [
    CORRECTLY_ROUNDED_MATH,
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-std=CL1.0",
    "-cl-std=CL1.1",
    "-cl-std=CL1.2",
    "-cl-std=CL2.0",
    "-cl-std=CL3.0",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
];

fn split(text: &[u8], code: cl_int) -> Result<Vec<OsString>> {
    split_build_options(text).or_fail(code, "a quote in the options is not closed")
}

fn unknown(code: cl_int, option: &str) -> Error {
    Error::new(code, format!("`{option}` is not an option of OpenCL's here"))
}

pub(super) fn for_compiler(text: &[u8], code: cl_int) -> Result<Vec<OsString>> {
    let options = split(text, code)?;
    check_build_options(&options).map_err(Error::with(code))?;
    let is_known = |option: &str| OF_BOTH.contains(&option) || OF_THE_COMPILER.contains(&option);
    let mut words = options.iter().map(|option| option.to_string_lossy());
    match words.find(|option| option.starts_with("-cl-") && !is_known(option)) {
        Some(option) => Err(unknown(code, &option)),
        None => Ok(options),
    }
}

/// Validates the options of a link, and returns the type of binary that they ask for.
pub(super) fn for_linker(text: &[u8]) -> Result<cl_program_binary_type> {
    let (mut is_library, mut takes_later_options) = (false, false);
    for option in split(text, CL_INVALID_LINKER_OPTIONS)? {
        match &*option.to_string_lossy() {
            "-create-library" => is_library = true,
            "-enable-link-options" => takes_later_options = true,
            // The specification has spelled this option with both `zeroes` and `zeros`.
            "-cl-no-signed-zeroes" => {}
            other if OF_BOTH.contains(&other) => {}
            other => return Err(unknown(CL_INVALID_LINKER_OPTIONS, other)),
        }
    }
    let cause = "-enable-link-options needs -create-library";
    ensure(is_library || !takes_later_options, CL_INVALID_LINKER_OPTIONS, cause)?;
    Ok(if is_library { CL_PROGRAM_BINARY_TYPE_LIBRARY } else { CL_PROGRAM_BINARY_TYPE_EXECUTABLE })
}
