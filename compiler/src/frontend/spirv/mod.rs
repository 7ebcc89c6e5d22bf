//! From SPIR-V to a spir64 module, through Khronos's translator.

mod expand;
mod fold;
mod module;
mod types;

use std::path::Path;

use clforge_toolchain::{self as toolchain, LLVM_VERSION, Tool};

pub use module::SpirvModule;

use crate::Error;

/// LLVM reads the bitcode of its earlier versions. Before this one the translator lacks OpenCL 3.0's builtins.
const OLDEST_TRANSLATOR: u32 = 15;

/// The builtins get the names of OpenCL C 2.0, which has all that those of 1.2 can say.
/// The translator only reads a file that it can open by name.
const OPTIONS: [&str; 5] = ["-r", "--spirv-target-env=CL2.0", "-o", "-", "/proc/self/fd/0"];

fn translator() -> Result<Tool, toolchain::Error> {
    let versioned =
        (OLDEST_TRANSLATOR..=LLVM_VERSION).rev().map(|major| format!("llvm-spirv-{major}"));
    let names: Vec<_> = versioned.chain(["llvm-spirv".into()]).collect();
    Tool::find_installed("llvm-spirv", "CLFORGE_LLVM_SPIRV", &names)
}

/// Whether the tool that reads SPIR-V is installed.
pub fn has_spirv_translator() -> bool {
    translator().is_ok()
}

pub(crate) fn to_bitcode(name: &Path, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let refuse = |cause: String| Error::Untranslatable { name: name.display().to_string(), cause };
    let bytes = match SpirvModule::read(&name.display().to_string(), bytes) {
        Ok(SpirvModule(mut module)) => {
            fold::fold_constants(&mut module);
            expand::expand_instructions(&mut module);
            &module.bytes()
        }
        // The translator may know an instruction that is newer than our grammar, and otherwise says what is wrong.
        Err(_) if bytes.starts_with(&rspirv::spirv::MAGIC_NUMBER.to_le_bytes()) => bytes,
        Err(error) => return Err(error),
    };
    // Some damage sends it into an endless loop.
    let translator = translator()?.within(5 + ((60 * bytes.len() as u64) >> 20));
    match translator.run(OPTIONS, bytes) {
        Ok(output) if output.stdout.is_empty() => {
            Err(refuse(format!("{} gives nothing", translator.path.display())))
        }
        Ok(output) => Ok(output.stdout),
        // After an abort, the rest of the log is the translator's own stack.
        Err(toolchain::Error::Failed { log, .. }) => Err(refuse(format!(
            "{} says: {}",
            translator.path.display(),
            log.lines().next().unwrap_or_default()
        ))),
        Err(error) => Err(error.into()),
    }
}
