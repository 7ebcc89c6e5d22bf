//! A folder to run programs in, where the driver is the only one installed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use clforge_toolchain::Clang;
use tempfile::TempDir;

use crate::Skip;

pub struct Machine(TempDir);

/// The path of a file in `tests/programs`.
pub fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name)
}

/// The path that `ci/setup tests` puts in a variable.
pub fn installed(variable: &str) -> Result<PathBuf, Skip> {
    let path = env::var_os(variable).map(PathBuf::from);
    path.ok_or_else(|| format!("{variable} is not set: `ci/setup tests` does that"))
}

/// The variable through which qemu-user finds the libraries of a program, as under `ci/aarch64-host`.
pub const EMULATED_ROOT: &str = "QEMU_LD_PREFIX";

/// Gives a skip with this reason if the tests run under qemu-user.
pub fn unless_emulated(reason: &str) -> Result<(), Skip> {
    env::var_os(EMULATED_ROOT).map_or(Ok(()), |_| Err(reason.into()))
}

/// Runs a command that must succeed, and gives its standard output.
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [text, errors] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} ended with {}:\n{text}{errors}", output.status);
    text.into_owned()
}

impl Machine {
    pub fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        let driver = env::current_exe().unwrap().with_file_name("libclforge_icd.so");
        fs::write(machine.path("clforge.icd"), driver.to_str().unwrap()).unwrap();
        machine
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env("OCL_ICD_VENDORS", self.0.path())
            .env_remove("CLFORGE_TARGET");
        command
    }

    /// Compiles one of the C programs, and gives the command that runs it.
    pub fn compiled(&self, name: &str) -> Command {
        let (source, binary) = (program(&format!("{name}.c")), self.path(name));
        let mut options = vec![source.display().to_string(), format!("-o{}", binary.display())];
        options.extend(["-pthread", "-lm", "-l:libOpenCL.so.1"].map(String::from));
        if let Some(prefix) = option_env!("CLFORGE_PREFIX") {
            options.extend([
                format!("-I{prefix}/include"),
                format!("-Wl,-L{prefix}/lib,-rpath,{prefix}/lib"),
            ]);
        }
        Clang::find().unwrap().run(options, b"").unwrap();
        self.command(binary)
    }
}
