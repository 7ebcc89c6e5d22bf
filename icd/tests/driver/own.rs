//! The C programs in `tests/programs`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use clforge_runtime::Device;
use clforge_toolchain::Tool;
use libtest_mimic::Trial;

use crate::machine::{EMULATED_ROOT, Machine, installed, output_of, program, unless_emulated};
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    let printing = |name: &'static str, text: &'static str| {
        trial(name, move |machine| {
            assert_eq!(output_of(&mut machine.compiled(name)), text);
            Ok(())
        })
    };
    vec![
        printing("errors", ""),
        printing("events", ""),
        printing("failures", ""),
        trial("forks", |machine| {
            unless_emulated(
                "qemu-user aborts when the child of a threaded process starts a thread",
            )?;
            assert_eq!(output_of(&mut machine.compiled("forks")), "");
            Ok(())
        }),
        printing("exits", "ended\n"),
        printing("signals", ""),
        printing("hostile_sources", ""),
        printing("sources", ""),
        printing("extensions", ""),
        printing("memory", ""),
        printing("shared", ""),
        printing("out_of_order", ""),
        printing("sub_group_sizes", ""),
        printing("threads", ""),
        printing("correct_rounding", ""),
        printing("slow_paths", ""),
        printing("programs", "before\n0.5,2.0\nafter\n"),
        trial("a_binary_of_version_1_builds", stored_binary),
        trial("binaries_of_version_1_link_and_run", released_binaries),
        trial("spirv_is_specialised", spirv),
        trial("a_bare_process_builds", bare_process),
        trial("printf_writes_its_bytes", printed_bytes),
        trial("a_setting_picks_the_target", targets),
        trial("a_second_build_comes_from_the_cache", cache),
        trial("a_broken_clang_fails_the_build", broken_clang),
        trial("a_clang_of_our_version_shares_the_process", own_clang),
        trial("an_older_clang_shares_the_process", older_clang),
        trial("pocl_shares_the_process", |machine| beside(machine, "CLFORGE_POCL", "Portable")),
        trial("intels_runtime_shares_the_process", |machine| {
            beside(machine, "CLFORGE_INTEL", "Intel")
        }),
    ]
}

/// The driver builds a kernel with no environment, no writable folder, and no way to wait for its child processes.
fn bare_process(machine: Machine) -> Result<(), Skip> {
    let unusable = ["HOME", "TMPDIR", "PATH"].map(|name| (name, "/dev/null"));
    for (children, variables) in
        [("ignored", &unusable[..]), ("reaped", &[("CLFORGE_CACHE", "/proc")])]
    {
        let mut command = machine.compiled("bare");
        command
            .env_clear()
            .envs(variables.iter().copied())
            .envs(std::env::var_os(EMULATED_ROOT).map(|root| (EMULATED_ROOT, root)))
            .env("OCL_ICD_VENDORS", machine.path(""));
        output_of(command.arg(children));
    }
    Ok(())
}

fn printed_bytes(machine: Machine) -> Result<(), Skip> {
    let numbers =
        "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n";
    let ascii = "<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n";
    fs::write(machine.path("numbers"), numbers).unwrap();
    fs::write(machine.path("ascii"), ascii).unwrap();
    // localedef's exit status is 1 even on success, because the locale lacks some categories.
    let made =
        machine.command("localedef").args(["-c", "-f./ascii", "-i./numbers", "./comma"]).output();
    made.map_err(|error| format!("localedef cannot run: {error}"))?;
    let output = machine.compiled("prints").env("LOCPATH", machine.path("")).output().unwrap();
    let expected = b"caf\xe9 \xff\xfe \x80|1 -4 18446744073709551615 -2|  7 ab 2.5   end|0.50\n";
    assert_eq!(
        output.stdout.escape_ascii().to_string(),
        expected.escape_ascii().to_string(),
        "{output:?}"
    );
    Ok(())
}

/// Runs the executable, the compiled object and the library that the first release wrote. Each line of output has
/// `1000 * log(x) + clz(x)` for x from 5 down to 2.
fn released_binaries(machine: Machine) -> Result<(), Skip> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1");
    let text = output_of(machine.compiled("binaries").arg("read").current_dir(folder));
    assert_eq!(text, "1638 1415 1128 723\n".repeat(4));
    Ok(())
}

/// Runs a saved executable whose kernel stores `popcount(255)`, and which was built from source in one step.
fn stored_binary(machine: Machine) -> Result<(), Skip> {
    assert_eq!(output_of(machine.compiled("stored").arg(program("version-1.bin"))), "8\n");
    Ok(())
}

/// The command that builds and runs a file of SPIR-V assembly.
pub fn assembled(machine: &Machine, path: &Path) -> Result<Command, Skip> {
    let assembler = Tool::find("spirv-as", "CLFORGE_SPIRV_AS", &["spirv-as".into()]);
    let mut command = machine.command(assembler.map_err(|error| error.to_string())?.path);
    output_of(command.args(["--target-env", "spv1.2", "-o", "k.spv"]).arg(path));
    let mut stored = machine.compiled("stored");
    stored.arg("k.spv");
    Ok(stored)
}

fn spirv(machine: Machine) -> Result<(), Skip> {
    let mut stored = assembled(&machine, &program("magnitude.spvasm"))?;
    assert_eq!(output_of(&mut stored), "5\n");
    assert_eq!(output_of(stored.arg("-19").env("TMPDIR", "/dev/null")), "19\n");
    let mut bytes = fs::read(machine.path("k.spv")).unwrap();
    bytes.chunks_mut(4).for_each(<[u8]>::reverse);
    fs::write(machine.path("k.spv"), bytes).unwrap();
    assert_eq!(output_of(&mut stored), "19\n");
    Ok(())
}

/// Parses the output of `in_turn.c`: the device's name and the kernel's result for each platform.
fn turns(text: &str) -> Vec<(&str, f32)> {
    let lines = text.lines().map(|line| line.rsplit_once(": ").unwrap());
    lines
        .map(|(name, bits)| (name, f32::from_bits(u32::from_str_radix(bits, 16).unwrap())))
        .collect()
}

fn targets(machine: Machine) -> Result<(), Skip> {
    let mut command = machine.compiled("in_turn");
    command.arg("clforge");
    for target in Device::native_targets() {
        let text = output_of(command.env("CLFORGE_TARGET", target.name));
        assert!(text.starts_with(&format!("clforge {target}")), "{text}");
        assert_eq!(turns(&text)[0].1, std::f32::consts::E);
    }
    for wrong in ["nvptx64", "x86"] {
        let output = command.env("CLFORGE_TARGET", wrong).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(errors.contains(&format!("CLFORGE_TARGET is `{wrong}`, and")), "{errors}");
        assert!(errors.contains("clGetDeviceIDs"), "{errors}");
    }
    Ok(())
}

/// A second build finds its program in the cache. All other entries are deleted first, so a build that compiled anything
/// would put the library's shards back.
fn cache(machine: Machine) -> Result<(), Skip> {
    let (mut command, folder) = (machine.compiled("in_turn"), machine.path("cache"));
    let first = output_of(command.arg("clforge").env("CLFORGE_CACHE", &folder));
    let entries = || {
        let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        Vec::from_iter(files.filter(|path| path.extension().is_none()))
    };
    let mut older = entries();
    older.sort_by_key(|path| path.metadata().unwrap().modified().unwrap());
    let program = older.pop().unwrap();
    assert!(!older.is_empty());
    older.iter().try_for_each(fs::remove_file).unwrap();
    assert_eq!(output_of(&mut command), first);
    assert_eq!(entries(), [program]);
    Ok(())
}

fn broken_clang(machine: Machine) -> Result<(), Skip> {
    let (mut command, clang) = (machine.compiled("long_source"), machine.path("clang"));
    assert!(output_of(command.env("CLFORGE_CLANG", &clang)).contains("cannot find clang"));
    let script = "#!/bin/sh\necho clang version 22.1\necho out of memory >&2\n[ $1 = --version ]";
    fs::write(&clang, script).unwrap();
    fs::set_permissions(&clang, PermissionsExt::from_mode(0o755)).unwrap();
    assert!(output_of(&mut command).contains("out of memory"));
    Ok(())
}

/// The driver works in a program that has loaded the `libclang-cpp` of `folder`, whose symbols then take precedence.
fn with_clang_in(machine: &Machine, folder: &Path) -> Result<(), Skip> {
    let mut files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let library = files.find(|path| path.to_string_lossy().contains("libclang-cpp.so"));
    let library = library.ok_or_else(|| format!("{} has no libclang-cpp", folder.display()))?;
    let text = output_of(machine.compiled("in_turn").arg("clforge").env("LD_PRELOAD", library));
    assert_eq!(turns(&text)[0].1, std::f32::consts::E);
    Ok(())
}

fn own_clang(machine: Machine) -> Result<(), Skip> {
    let config =
        Tool::llvm("llvm-config", "CLFORGE_LLVM_CONFIG").map_err(|error| error.to_string())?;
    let folder = output_of(machine.command(config.path).arg("--libdir"));
    with_clang_in(&machine, Path::new(folder.trim()))
}

fn older_clang(machine: Machine) -> Result<(), Skip> {
    with_clang_in(&machine, &installed("CLFORGE_POCL")?.join("lib"))
}

/// The driver shares a process with a platform that has a different LLVM, whichever of them builds a kernel first.
fn beside(machine: Machine, variable: &str, name: &str) -> Result<(), Skip> {
    let prefix = installed(variable)?;
    for entry in fs::read_dir(prefix.join("etc/OpenCL/vendors")).unwrap().map(Result::unwrap) {
        let _ = fs::copy(entry.path(), machine.path(&entry.file_name().to_string_lossy()));
    }
    for order in [[name, "clforge", name, "clforge"], ["clforge", name, "clforge", name]] {
        let mut command = machine.compiled("in_turn");
        command.env("POCL_KERNEL_CACHE", "0").env("LD_LIBRARY_PATH", prefix.join("lib"));
        let text = output_of(command.args(order));
        assert_eq!(turns(&text).len(), order.len());
        for ((number, platform), (device, result)) in (1_u8..).zip(order).zip(turns(&text)) {
            assert_eq!(device.starts_with("clforge"), platform == "clforge");
            assert!((result / f32::from(number).exp() - 1.0).abs() < 1e-6, "{text}");
        }
    }
    Ok(())
}
