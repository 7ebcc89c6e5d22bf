//! Compiles the C++ shim against the LLVM that llvm-sys links.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, error::Error};

const VERSION: &str = "22.1";
/// llvm-sys reads this variable too, so both take the same LLVM.
const PREFIX: &str = "LLVM_SYS_221_PREFIX";

fn ask(llvm_config: &Path, question: &str) -> Option<String> {
    let output = Command::new(llvm_config).arg(question).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=cpp");
    println!("cargo::rerun-if-env-changed={PREFIX}");
    let folder = env::var_os(PREFIX).map(|prefix| PathBuf::from(prefix).join("bin"));
    let flags = ["llvm-config-22", "llvm-config-22.1", "llvm-config22", "llvm-config"]
        .into_iter()
        .map(|name| folder.clone().unwrap_or_default().join(name))
        .find(|path| ask(path, "--version").is_some_and(|version| version.starts_with(VERSION)))
        .and_then(|path| ask(&path, "--cxxflags"))
        .ok_or_else(|| {
            format!("there is no llvm-config of LLVM {VERSION}: run ci/setup, or set {PREFIX}")
        })?;
    cc::Build::new()
        .cpp(true)
        .file("cpp/shim.cpp")
        .opt_level(1)
        .warnings(false)
        .flags(flags.split_whitespace())
        .flags(["-fno-rtti", "-fvisibility-inlines-hidden"])
        .try_compile("clforge_ir_shim")?;
    Ok(())
}
