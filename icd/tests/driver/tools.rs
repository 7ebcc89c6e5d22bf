//! What the driver does for a debugger, for a profiler, and for a program that needs the same bits everywhere.

use std::fs;
use std::process::Stdio;

use libtest_mimic::Trial;

use crate::machine::{Machine, output_of, unless_emulated};
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("gdb_shows_a_kernels_lines_and_variables", variables),
        trial("a_crash_has_a_backtrace", backtrace),
        trial("a_perf_map_names_the_kernel", perf_map),
        trial("a_setting_gives_the_same_bits_on_every_target", reproducible),
    ]
}

/// Runs `inspected.c` with `-g` under gdb, and requires these texts of the output.
fn under_gdb(
    machine: &Machine,
    index: &str,
    commands: &[&str],
    texts: &[&str],
) -> Result<(), Skip> {
    unless_emulated("gdb cannot trace a program that runs under qemu-user")?;
    let program = machine.compiled("inspected").get_program().to_owned();
    let mut gdb = machine.command("gdb");
    gdb.args(["-nx", "-batch", "-ex", "set breakpoint pending on"]);
    gdb.args(commands.iter().flat_map(|command| ["-ex", command]));
    let output = gdb.arg("--args").arg(program).args(["-g", index]).output();
    let output = output.map_err(|error| format!("gdb cannot run: {error}"))?;
    let [text, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    if errors.contains("ptrace") {
        return Err(format!("gdb may not trace a process here: {errors}"));
    }
    for expected in texts {
        assert!(text.contains(expected), "expected `{expected}` in\n{text}{errors}");
    }
    Ok(())
}

fn variables(machine: Machine) -> Result<(), Skip> {
    let commands = [
        "break k",
        "run",
        "delete",
        "break twice",
        "continue",
        "delete",
        "break program.cl:11",
        "continue",
        "info locals",
        "print index",
        "print table",
    ];
    let texts = [
        "index=0, a=1.00024414) at",
        "twice (x=0.5)",
        "float y = 2 * x;",
        "program.cl:11",
        "i = 0",
        "v = {0.5, 0.5, 0.5, 0.5}",
        "t = {1, 3, 5, 7}",
        "$1 = 0",
        "$2 = {10, 20}",
    ];
    under_gdb(&machine, "0", &commands, &texts)
}

fn backtrace(machine: Machine) -> Result<(), Skip> {
    let texts = ["SIGSEGV", "program.cl:11", "out[index + i]", "__clforge_launch_k"];
    under_gdb(&machine, "1099511627776", &["run", "backtrace"], &texts)
}

fn perf_map(machine: Machine) -> Result<(), Skip> {
    for is_profiled in [false, true] {
        let mut command = machine.compiled("inspected");
        command
            .env_remove("PERF_BUILDID_DIR")
            .envs(is_profiled.then_some(("CLFORGE_PERF_MAP", "1")));
        let mut child = command.args(["", "0"]).stdout(Stdio::null()).spawn().unwrap();
        assert!(child.wait().unwrap().success());
        let path = format!("/tmp/perf-{}.map", child.id());
        let map = fs::read_to_string(&path).unwrap_or_default();
        assert_eq!(
            map.lines().any(|line| line.ends_with(" __clforge_launch_k")),
            is_profiled,
            "{map}"
        );
        let _ = fs::remove_file(path);
    }
    Ok(())
}

fn reproducible(machine: Machine) -> Result<(), Skip> {
    if !clforge_runtime::Device::native_targets().any(|target| target.name == "x86-256") {
        return Err("this CPU does not run both a target that fuses and one that does not".into());
    }
    let outputs = |setting| {
        ["x86-128", "x86-256"].map(|target| {
            let mut command = machine.compiled("inspected");
            command.env("CLFORGE_REPRODUCIBLE", setting).env("CLFORGE_TARGET", target);
            output_of(command.args(["-cl-mad-enable", "0"]))
        })
    };
    let [narrow, wide] = outputs("0");
    assert!(narrow.split(' ').zip(wide.split(' ')).all(|(a, b)| a != b), "{narrow} and {wide}");
    assert_eq!(outputs("1"), [narrow.clone(), narrow]);
    Ok(())
}
