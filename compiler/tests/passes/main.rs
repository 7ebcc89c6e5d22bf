//! The file tests of the passes. Each `NAME.ll` here is the IR that goes in, and `NAME.snap` is what comes out.
//!
//! A file's comments say what to run:
//!
//! ```text
//! ; RUN: TARGET [--inlining-off] [--reproducible] [--emit-ir] PASS...
//! ; SHOW: TEXT | TEXT
//! ```
//!
//! The last pass is the one under test, and any before it set the scene. With `SHOW`, the snapshot has only the lines
//! that hold one of the texts, which keeps the library's code and the optimiser's details out of it.
//! `INSTA_UPDATE=always` rewrites the snapshots.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use clforge_catalog::Target;
use clforge_compiler::{Emit, Error, Inlining, Options, Source, SpirModule, run_passes};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes");

struct Test {
    name: String,
    module: SpirModule,
    options: Options,
    passes: Vec<String>,
    shown: Option<Vec<String>>,
}

impl Test {
    fn all() -> Vec<Self> {
        let paths =
            BTreeSet::from_iter(fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()));
        paths
            .iter()
            .filter(|path| path.extension().is_some_and(|end| end == "ll"))
            .map(|path| Self::read(path))
            .collect()
    }

    fn read(path: &Path) -> Self {
        let (name, text) = (
            path.file_stem().unwrap().to_str().unwrap().to_owned(),
            fs::read_to_string(path).unwrap(),
        );
        let directive = |key| text.lines().find_map(|line| line.strip_prefix(key));
        let mut words = directive("; RUN: ").expect("a test has a RUN line").split(' ');
        let mut options = Options::new(Target::named(words.next().unwrap()).unwrap());
        let source =
            Source::from_ir(format!("{name}.ll"), format!("target triple = \"spir64\"\n{text}"));
        let (mut module, mut passes) = (source.to_spir(&[]).unwrap().module, Vec::new());
        for word in words {
            match word {
                "--inlining-off" => options.inlining = Inlining::Off,
                "--reproducible" => module = module.reproducible(),
                "--emit-ir" => options.emit = Emit::Ir,
                pass => passes.push(pass.to_owned()),
            }
        }
        let shown =
            directive("; SHOW: ").map(|texts| texts.split(" | ").map(String::from).collect());
        Self { name, module, options, passes, shown }
    }

    /// The IR after so many of the passes, or the error with which one refuses the program.
    fn run(&self, count: usize) -> String {
        let passes = Vec::from_iter(self.passes[..count].iter().map(String::as_str));
        let ir = match run_passes(&self.module, &self.options, &passes) {
            Ok(ir) => ir,
            Err(error @ (Error::Unreadable { .. } | Error::UnknownPass { .. })) => {
                panic!("{}: {error}", self.name)
            }
            Err(error) => return format!("error: {error}\n"),
        };
        let is_noise = |line: &str| {
            line.is_empty()
                || ["; ModuleID", "; Function Attrs", "source_filename", "target "]
                    .iter()
                    .any(|start| line.starts_with(start))
        };
        let lines = ir.lines().filter_map(|line| match &self.shown {
            Some(texts) => texts.iter().any(|text| line.contains(text)).then(|| abridged(line)),
            None => (!is_noise(line)).then(|| line.to_owned()),
        });
        lines.map(|line| line + "\n").collect()
    }
}

/// Cuts off a definition's parameters and a call's attributes, which change with the library and with all that is
/// left out.
fn abridged(line: &str) -> String {
    let end = match line.find('@').filter(|_| line.starts_with("define ")) {
        Some(name) => line[name..].find('(').map(|length| name + length),
        None => line.rfind(") #").map(|close| close + 1),
    };
    line[..end.unwrap_or(line.len())].into()
}

#[test]
fn each_file_gives_its_snapshot() {
    let mut idle = Vec::new();
    insta::with_settings!({ snapshot_path => FOLDER, prepend_module_to_snapshot => false, omit_expression => true }, {
        for test in Test::all() {
            let after = test.run(test.passes.len());
            if after == test.run(test.passes.len() - 1) && !test.name.ends_with(".unchanged") {
                idle.push(test.name.clone());
            }
            insta::assert_snapshot!(test.name.as_str(), after);
        }
    });
    assert!(
        idle.is_empty(),
        "the last pass changes nothing in {idle:?}, whose names do not end in `.unchanged`"
    );
}

/// Each list of passes that a compilation may have.
fn pipelines() -> impl Iterator<Item = Options> {
    Target::all().iter().flat_map(|target| {
        [Emit::Object, Emit::Ir].map(|emit| Options { emit, ..Options::new(target) })
    })
}

#[test]
fn every_pass_has_a_file_test() {
    let tested =
        BTreeSet::from_iter(Test::all().into_iter().filter_map(|mut test| test.passes.pop()));
    let untested =
        pipelines().flat_map(|options| options.pass_names()).filter(|&name| !tested.contains(name));
    assert_eq!(BTreeSet::from_iter(untested), BTreeSet::new());
}

#[test]
fn no_pipeline_has_two_passes_of_one_name() {
    for options in pipelines() {
        let names = options.pass_names();
        assert_eq!(BTreeSet::from_iter(&names).len(), names.len(), "{}: {names:?}", options.target);
    }
}

#[test]
fn a_compilation_can_stop_after_any_pass_of_its_target() {
    let spir = Source::new("k.cl", "kernel void k(global int *p) { p[0] /= p[1]; }")
        .to_spir(&[])
        .unwrap()
        .module;
    let options = Options::new(Target::named("x86-256").unwrap());
    let after = |pass| {
        let artifact = clforge_compiler::compile(
            &spir,
            &clforge_compiler::Library::Own,
            &options.stopping_after(pass).unwrap(),
        );
        String::from_utf8(artifact.unwrap().code).unwrap()
    };
    assert!(
        !after("math-to-builtins").contains("freeze") && after("guard-division").contains("freeze")
    );
    let error = options.stopping_after("move-to-scratch").unwrap_err().to_string();
    assert!(
        error.starts_with("x86-256 has no pass `move-to-scratch`")
            && error.contains("guard-division, "),
        "{error}"
    );
}
