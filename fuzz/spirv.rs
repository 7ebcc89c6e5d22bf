//! Fuzzes the reader of SPIR-V. Any bytes must give a module or an error.
#![no_main]

use std::path::Path;

use clforge_compiler::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Source::from_spirv(Path::new("k.spv"), bytes).and_then(|source| source.to_spir(&[]));
});
