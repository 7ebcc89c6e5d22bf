//! Each section of the guides to the drop-in libraries runs as it is written, from the archives and with no clforge.
//!
//! A block of source is written to the file that its first line names. The `sh` blocks of a section run in one shell, and
//! a `text` block has lines of what the one before it prints.

use std::path::Path;
use std::{env, fs};

use libtest_mimic::Trial;

use crate::shipping::needs;
use crate::support::{Folder, built, repository};
use crate::{Skip, needs_x86, trial};

const PAGES: [&str; 3] = ["linking", "c-math", "device-math"];
/// The first line of a block that needs an NVIDIA GPU.
const NEEDS_GPU: &str = "# On a machine with the GPU:";
const TOOLS: [&str; 8] = [
    "gcc",
    "gfortran",
    "aarch64-linux-gnu-gcc",
    "qemu-aarch64",
    "cmake",
    "pkg-config",
    "ptxas",
    "cargo",
];

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for page in PAGES {
        let text = fs::read_to_string(repository().join(format!("docs/{page}.md"))).unwrap();
        for section in text.split("\n## ").skip(1).filter(|section| section.contains("```sh")) {
            let title = section.lines().next().unwrap().to_lowercase().replace(' ', "_");
            let name = format!("drop_in::{}::{title}", page.replace('-', "_"));
            let (before_gpu, whole) = (
                section.split(&format!("```sh\n{NEEDS_GPU}")).next().unwrap().to_owned(),
                section.to_owned(),
            );
            if before_gpu != whole {
                trials.push(trial(&format!("{name}_on_hardware"), move || {
                    needs(&Folder::new(), &["nvidia-smi"]).and_then(|()| follow(&whole))
                }));
            }
            if before_gpu.contains("```sh") {
                trials.push(trial(&name, move || follow(&before_gpu)));
            }
        }
    }
    trials
}

fn follow(section: &str) -> Result<(), Skip> {
    if ["x86-256.tar.gz", "x86_64.tar.gz"].iter().any(|archive| section.contains(archive)) {
        needs_x86()?;
    }
    let folder = Folder::new();
    fs::remove_file(folder.path("bin/clforge")).unwrap();
    env::var_os("CLFORGE_PTXAS").inspect(|ptxas| folder.link("bin/ptxas", Path::new(ptxas)));
    let blocks =
        section.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    let (mut script, mut expected) = (String::new(), Vec::new());
    for (language, text) in blocks {
        match language {
            "sh" => {
                needs(
                    &folder,
                    &Vec::from_iter(
                        TOOLS
                            .into_iter()
                            .filter(|&tool| text.split([' ', '\n', '(']).any(|word| word == tool)),
                    ),
                )?;
                if text.contains("CUDA_HOME")
                    && env::var_os("CLFORGE_CUDA").unwrap_or_default().is_empty()
                {
                    return Err("CLFORGE_CUDA does not name a CUDA toolkit".into());
                }
                if text.contains("aarch64-linux-gnu")
                    && !Path::new("/usr/aarch64-linux-gnu/lib/libc.a").exists()
                {
                    return Err("there is no C library for AArch64".into());
                }
                script += &format!("{text}echo END OF BLOCK\n");
            }
            "text" => expected.push(text),
            _ => {
                let file = text.lines().next().unwrap().split_once(' ').unwrap().1;
                script += &format!(
                    "mkdir -p $(dirname {file}); cat >{file} <<'END OF FILE'\n{text}END OF FILE\n"
                );
            }
        }
    }
    let prefix = format!("clforge-{}-", env!("CARGO_PKG_VERSION"));
    for archive in script.split_whitespace().filter(|word| word.ends_with(".tar.gz")) {
        let name = archive.strip_prefix(&prefix).unwrap().strip_suffix(".tar.gz").unwrap();
        folder.link(archive, &built(name).join(archive));
    }

    let start = "set -o pipefail; unset CARGO_TARGET_DIR; export CUDA_HOME=$CLFORGE_CUDA";
    let printed = folder.run(&format!("{start}\n{script}")).exits(0).stdout;
    assert_eq!(printed.matches("END OF BLOCK").count(), expected.len());
    for (printed, lines) in printed.split("END OF BLOCK").zip(expected) {
        for line in lines.lines().filter(|&line| line != "...") {
            assert!(
                printed.lines().any(|it| it.ends_with(line)),
                "expected `{line}` in\n{printed}"
            );
        }
    }
    Ok(())
}
