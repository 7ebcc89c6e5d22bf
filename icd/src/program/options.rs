//! Validates the options of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use std::ffi::OsString;

use clforge_compiler::{
    LINK_OPTIONS, check_build_options, is_portable_option, split_build_options,
};

use crate::cl::*;
use crate::error::{Error, OrFail, Result, ensure};

fn split(text: &[u8], code: cl_int) -> Result<Vec<OsString>> {
    split_build_options(text).or_fail(code, "a quote in the options is not closed")
}

fn unknown(code: cl_int, option: &str) -> Error {
    Error::new(code, format!("`{option}` is not an option of OpenCL's here"))
}

pub(super) fn for_compiler(text: &[u8], code: cl_int) -> Result<Vec<OsString>> {
    let options = split(text, code)?;
    check_build_options(&options).map_err(Error::with(code))?;
    let mut words = options.iter().map(|option| option.to_string_lossy());
    match words.find(|option| option.starts_with("-cl-") && !is_portable_option(option)) {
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
            other if LINK_OPTIONS.contains(&other) => {}
            other => return Err(unknown(CL_INVALID_LINKER_OPTIONS, other)),
        }
    }
    let cause = "-enable-link-options needs -create-library";
    ensure(is_library || !takes_later_options, CL_INVALID_LINKER_OPTIONS, cause)?;
    Ok(if is_library { CL_PROGRAM_BINARY_TYPE_LIBRARY } else { CL_PROGRAM_BINARY_TYPE_EXECUTABLE })
}
