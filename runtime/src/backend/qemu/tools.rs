//! Finds qemu and the linker, and compiles the runner.

use std::ffi::OsString;
use std::process::Command;

use clforge_catalog::{Arch, Extension, Target, abi};
use clforge_toolchain::{Cache, Clang, Key, Tool};

use crate::dependencies;
use crate::error::Error;

const RUNNER: &str = include_str!("../../../c/runner.c");
const PARTIAL_LOADS: &str = include_str!("../../../c/partial_loads.h");
const RUNNER_OPTIONS: &str = "-x c -O2 -ffreestanding -fno-stack-protector -c -o - -";

/// Finds qemu, the value of its `-cpu` option, and the linker for a target.
pub(super) fn tools(target: &Target) -> Result<(Tool, &'static str, Tool), Error> {
    let cpu = target
        .qemu_cpu
        .ok_or_else(|| Error::Unavailable(format!("qemu cannot emulate {target}")))?;
    // Debian installs qemu under the first two names, and conda-forge under the third.
    let names = ["qemu-{}", "qemu-{}-static", "qemu-execve-{}"]
        .map(|name| name.replace("{}", target.arch.name()));
    let find = |variable| Tool::find("qemu-user", variable, &names);
    let qemu = match target.arch {
        Arch::X86 => find("CLFORGE_QEMU_X86")?,
        Arch::AArch64 => find("CLFORGE_QEMU")?,
        Arch::RiscV => find("CLFORGE_QEMU_RISCV")?,
        Arch::Nvptx | Arch::Amdgcn | Arch::SpirV | Arch::Vulkan | Arch::GenIsa => {
            return Err(Error::Unavailable(format!("clforge knows no qemu for {target}")));
        }
    };
    check_version(&qemu, target)?;
    Ok((qemu, cpu, Tool::lld()?))
}

/// A qemu command that emulates the target's CPU. The caller appends the path of a static executable.
pub fn qemu_command(target: &Target) -> Result<Command, Error> {
    let (qemu, cpu, _) = tools(target)?;
    let mut command = Command::new(qemu.path);
    command.args(["-cpu", cpu]);
    Ok(command)
}

/// Requires a qemu that runs the target's vector instructions correctly. Version 7 aborts on RISC-V's `vfcvt.rtz`, and
/// ignores the indices of an AVX2 gather if they are in `ymm4`.
fn check_version(qemu: &Tool, target: &Target) -> Result<(), Error> {
    let least = match target.arch {
        Arch::RiscV => 8,
        Arch::X86 if target.has(Extension::Avx2) => 10,
        _ => return Ok(()),
    };
    let banner = String::from_utf8_lossy(&qemu.run(["--version"], b"")?.stdout).into_owned();
    let major = banner
        .split_once(" version ")
        .and_then(|(_, rest)| rest.split('.').next()?.parse::<u32>().ok());
    if major.is_some_and(|major| major >= least) {
        return Ok(());
    }
    Err(Error::Unavailable(format!(
        "{} is older than version {least}, which `ci/setup riscv` fetches",
        qemu.path.display()
    )))
}

/// The linker's options for a program. One that calls shared objects needs the target's dynamic loader and C library.
pub(super) fn link_options(target: &Target, object: &[u8]) -> Result<Vec<OsString>, Error> {
    let shared = dependencies::of(object);
    if shared.is_empty() {
        return Ok(vec!["-static".into()]);
    }
    let find = |name: &str| {
        let missing = || {
            Error::Unavailable(format!(
                "a shared object needs {name}, and clang finds none for {target}"
            ))
        };
        Clang::find()?.library(name, target.triple)?.ok_or_else(missing)
    };
    let loader = find(match target.arch {
        Arch::X86 => "ld-linux-x86-64.so.2",
        Arch::RiscV => "ld-linux-riscv64-lp64d.so.1",
        _ => "ld-linux-aarch64.so.1",
    })?;
    let libc = find("libc.so.6")?;
    // With the older tag, the folders serve what the shared objects themselves need too.
    let mut options = vec!["--disable-new-dtags".into(), "--dynamic-linker".into(), loader.into()];
    for folder in shared.iter().chain([&libc]).filter_map(|path| path.parent()) {
        options.extend(["-rpath".into(), folder.into()]);
    }
    options.extend(shared.into_iter().chain([libc]).map(OsString::from));
    Ok(options)
}

/// `c/runner.c`, compiled for the target.
pub(super) fn runner_object(target: &Target) -> Result<Vec<u8>, Error> {
    let clang = Clang::find()?;
    let source = RUNNER
        .replace("#include \"clforge.h\"", abi::HEADER)
        .replace("#include \"partial_loads.h\"", PARTIAL_LOADS);
    let triple = format!("--target={}", target.triple);
    let options = || {
        RUNNER_OPTIONS
            .split(' ')
            .chain([triple.as_str()])
            .chain(target.clang_options.iter().copied())
    };
    let key = Key::default().with(&clang.version).with(&source).with_all(options());
    Cache::open()?.get_or_make(&key, || Ok(clang.run(options(), source.as_bytes())?.stdout))
}
