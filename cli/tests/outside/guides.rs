//! Each section of docs/guides.md runs as it is written.
//!
//! A command must have the exit status that its comment gives, or else 0. A `text` block has lines of what the
//! commands before it print.

use std::fs;

use libtest_mimic::Trial;

use crate::peers::platforms_of;
use crate::support::{Folder, repository};
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    let guides = fs::read_to_string(repository().join("docs/guides.md")).unwrap();
    let one = |section: &str| {
        let (title, text) =
            section.split_once('\n').map(|(title, text)| (title, text.to_owned())).unwrap();
        trial(&format!("guides::{}", title.to_lowercase().replace(' ', "_")), move || follow(&text))
    };
    guides.split("\n## ").skip(1).map(one).collect()
}

fn follow(section: &str) -> Result<(), Skip> {
    let (folder, mut printed) = (Folder::new(), String::new());
    folder.link("examples", &repository().join("examples"));
    for block in section.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => {
                printed.clear();
                for command in commands.replace("\\\n", "").lines() {
                    platforms_of(command)?;
                    if command.contains("ffmpeg")
                        && !folder.run("ffmpeg -filters").stdout.contains("_opencl")
                    {
                        return Err("there is no ffmpeg with OpenCL".into());
                    }
                    let status = command
                        .split_once("# exit status ")
                        .map_or(0, |(_, status)| status.parse().unwrap());
                    printed += &folder.run(command).exits(status).stdout;
                }
            }
            ("text", lines) => {
                for line in lines.lines().map(str::trim).filter(|&line| line != "...") {
                    assert!(printed.contains(line), "expected `{line}` in\n{printed}");
                }
            }
            (language, _) => panic!("a block of {language} is not tested"),
        }
    }
    assert!(!printed.is_empty());
    Ok(())
}
