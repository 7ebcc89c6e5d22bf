//! Other people's programs: clinfo, pyopencl, and piglit's own tester.

use std::env;
use std::path::{Path, PathBuf};

use clforge_toolchain::Tool;
use libtest_mimic::Trial;
use rayon::prelude::*;

use crate::machine::{Machine, installed, output_of, program};
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    vec![trial("clinfo", clinfo), trial("pyopencl", pyopencl), trial("piglit", piglit)]
}

fn clinfo(machine: Machine) -> Result<(), Skip> {
    let tool = Tool::find("clinfo", "CLFORGE_CLINFO", &["clinfo".into()]);
    let mut command = machine.command(tool.map_err(|error| error.to_string())?.path);
    let text = output_of(&mut command);
    assert!(text.contains("Preferred work group size multiple (kernel)"), "{text}");
    // clinfo prints these texts for a query that fails, and for an answer of the wrong size.
    let failed = Vec::from_iter(
        text.lines().filter(|line| line.contains(": error ") || line.contains("size mismatch")),
    );
    assert_eq!(failed, [""; 0]);
    let limited = output_of(command.arg("--raw").env("CLFORGE_MEMORY_MIB", "512"));
    let mut sizes = limited.lines().filter(|line| line.contains("CL_DEVICE_GLOBAL_MEM_SIZE"));
    assert!(sizes.any(|line| line.ends_with(" 536870912")), "{limited}");
    let errors = command.env("CLFORGE_MEMORY_MIB", "1G").output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&errors).contains("CLFORGE_MEMORY_MIB is `1G`"));
    Ok(())
}

fn pyopencl(machine: Machine) -> Result<(), Skip> {
    let mut python = machine.command(installed("CLFORGE_PYTHON")?);
    // pyopencl caches program binaries, so the second run builds from those.
    python.arg(program("arrays.py")).env("XDG_CACHE_HOME", machine.path("cache"));
    python.env("CLFORGE_CACHE", clforge_toolchain::Cache::open().unwrap().folder());
    for _ in 0..2 {
        assert_eq!(output_of(&mut python), "all right\n");
    }
    Ok(())
}

/// The files that do not pass, with their results. docs/conformance.md explains each.
const EXCUSED: [(&str, &str); 8] = [
    ("include-directories.cl", "fail"),
    ("amdgcn-f32-inline-immediates.cl", "fail"),
    ("amdgcn-callee-saved-registers.cl", "skip"),
    ("call-clobbers-amdgcn.cl", "skip"),
    ("program-tester-check-local-size-test-should-skip.cl", "skip"),
    ("load-hi16-generic.cl", "skip"),
    ("load-lo16-generic.cl", "skip"),
    ("store-hi16-generic.cl", "skip"),
];

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Runs piglit's tester on every twentieth of its files, or in a deep run on all of them.
fn piglit(machine: Machine) -> Result<(), Skip> {
    let root = installed("CLFORGE_PIGLIT")?;
    let tester = root.join("bin/cl-program-tester");
    if !tester.exists() {
        return Err(format!(
            "{} lacks the tester: delete it, and run ci/setup again",
            root.display()
        ));
    }
    let mut files = ["tests/cl/program", "generated_tests/cl"]
        .map(|part| files_under(&root.join(part)))
        .concat();
    files.retain(|file| file.extension().is_some_and(|end| end == "cl" || end == "program_test"));
    files.sort();
    let is_deep = env::var_os("CLFORGE_DEEP").is_some_and(|value| value == "1");
    let run = |file: &PathBuf| {
        let mut command = machine.command(&tester);
        let output = command.arg(file).env("LD_LIBRARY_PATH", root.join("lib")).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        let result = text
            .rsplit_once("PIGLIT: {\"result\": \"")
            .and_then(|(_, rest)| rest.split('"').next());
        let excuse = EXCUSED.iter().find(|(name, _)| file.ends_with(name));
        let expected = excuse.map_or("pass", |&(_, result)| result);
        (result != Some(expected))
            .then(|| format!("{}: {result:?}, {}", file.display(), output.status))
    };
    let surprises: Vec<_> =
        files.par_iter().step_by(if is_deep { 1 } else { 20 }).filter_map(run).collect();
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
    assert_eq!(files.len(), 661);
    Ok(())
}
