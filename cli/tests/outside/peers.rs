//! The bugs that docs/peers.md lists are found by its commands, and `clforge diff` explains real drivers.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{Folder, is_deep, repository};
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    let page = fs::read_to_string(repository().join("docs/peers.md")).unwrap();
    let of_section = |section: &str| {
        let (title, text) =
            section.split_once('\n').map(|(title, text)| (title, text.to_owned())).unwrap();
        let name = format!("peers::{}", title.to_lowercase().replace(' ', "_"));
        text.contains("```sh").then(|| trial(&name, move || finds_the_bugs(&text)))
    };
    let diffs = [
        trial("peers::a_filter_differs_legally", filter),
        trial("peers::a_wrong_sin_is_shrunk", sin),
    ];
    page.split("\n## ").skip(1).filter_map(of_section).chain(diffs).collect()
}

/// Gives a skip unless each platform that a command names as `opencl:TEXT` is installed.
pub fn platforms_of(command: &str) -> Result<(), Skip> {
    for text in command.split(' ').filter_map(|word| word.strip_prefix("opencl:")) {
        let devices = Folder::new().run("clforge devices").exits(0).stdout;
        if !devices.lines().any(|line| line.contains("opencl:") && line.contains(text)) {
            return Err(format!("no OpenCL platform has `{text}` in its name"));
        }
    }
    Ok(())
}

/// Reproduces the bugs of one section. That has a command with `PATTERN` in it, and a table whose rows end in a pattern and
/// a kind of failure. A deep run takes every row, and any other run the rows in bold.
fn finds_the_bugs(section: &str) -> Result<(), Skip> {
    let command = section.split("```").nth(1).unwrap().strip_prefix("sh").unwrap();
    platforms_of(command.trim())?;
    let is_intel = fs::read_to_string("/proc/cpuinfo").unwrap().contains("GenuineIntel");
    if section.contains("only on Intel's CPUs") && !is_intel {
        return Err("its bugs show only on Intel's CPUs".into());
    }
    let folder = Folder::new();
    let mut libraries =
        command.split("--library ").skip(1).filter_map(|rest| rest.split_whitespace().next());
    let setting: String =
        command.lines().filter(|line| line.contains('=')).map(|line| format!("{line}\n")).collect();
    let is_missing = |file: &&str| {
        !Path::new(folder.run(&format!("{setting}echo {file}")).stdout.trim()).exists()
    };
    if let Some(file) = libraries.find(is_missing) {
        return Err(format!("there is no {file}"));
    }

    let rows =
        section.lines().filter(|line| line.starts_with("| ") && (is_deep() || line.contains("**")));
    let bugs: Vec<_> = rows
        .filter_map(|row| match row.rsplit('`').collect::<Vec<_>>()[..] {
            [" |", kind, " | ", signature, ..] => Some((signature, kind)),
            _ => None,
        })
        .collect();
    let patterns = shlex::try_join(bugs.iter().map(|&(signature, _)| signature)).unwrap();
    assert!(!bugs.is_empty());
    let report =
        folder.run(&command.replace("PATTERN", &format!("{patterns} --json"))).exits(1).json();
    for (signature, kind) in bugs {
        let mut failures = report["failures"].as_array().unwrap().iter();
        assert!(
            failures.any(|each| each["builtin"] == signature && each["kind"] == kind),
            "{signature} has no failure of the kind {kind}"
        );
    }
    Ok(())
}

fn diff(folder: &Folder, arguments: &str, status: i32) -> Result<Value, Skip> {
    platforms_of(arguments)?;
    folder.link("examples", &repository().join("examples"));
    Ok(folder.run(&format!("clforge diff --json {arguments}")).exits(status).json()["comparisons"]
        [0]
    .take())
}

fn filter() -> Result<(), Skip> {
    let arguments = "examples/filter.cl --arg random:32x24 --arg out:32x24:RGBA:FLOAT --arg 1.5 \
        --device x86-256 --device aarch64 --device opencl:Portable --device opencl:Intel";
    let comparison = diff(&Folder::new(), arguments, 0)?;
    let pairs = comparison["pairs"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(pairs.iter().map(|pair| &pair["verdict"])),
        ["same", "allowed", "allowed"]
    );
    let source = fs::read_to_string(repository().join("examples/filter.cl")).unwrap();
    let line = 1 + source.lines().position(|line| line.contains("tanh(")).unwrap();
    for pair in &pairs[1..] {
        let mut steps = pair["steps"].as_array().unwrap().iter().map(|step| &step["worst"]);
        let tanh = steps.find(|step| step["builtin"] == "tanh").unwrap();
        assert!(tanh["place"].as_str().unwrap().contains(&format!("filter.cl:{line}:")));
        assert_eq!(pair["accounted_for"], pair["outputs"][0]["differing"]);
    }
    Ok(())
}

fn sin() -> Result<(), Skip> {
    let folder = Folder::new();
    let arguments = "examples/phase.cl --arg out:1 --arg 1,1,3e-9,5e7 --arg 1 --device x86-256 --device opencl:Portable";
    let comparison = diff(&folder, arguments, 1)?;
    let step = &comparison["pairs"][0]["steps"][0];
    assert_eq!((&step["worst"]["builtin"], &step["worst"]["lane"]), (&"sin".into(), &2.into()));
    assert!(
        step["worst"]["inputs"][0]
            .as_str()
            .unwrap()
            .ends_with(&format!("[{:#010x}]", 3e-9_f32.to_bits()))
    );
    assert!(step["case"]["text"].as_str().unwrap().contains("name: sin(float2)"));
    let run = format!("clforge run {} --device", step["case"]["path"]);
    folder.run(&format!("{run} opencl:Portable")).exits(1);
    folder.run(&format!("{run} x86-256")).exits(0);
    Ok(())
}
