//! Runs piglit's own test files for the builtins that the library has. `ci/setup tests` unpacks them from Debian's
//! package, outside the repository, and `CLFORGE_PIGLIT` says where.

use std::env;
use std::path::{Path, PathBuf};

use clforge_case::{FileResult, Status, Strictness};
use clforge_compiler::Inlining;
use libtest_mimic::{Completion, Failed, Trial};
use wildmatch::WildMatch;

use crate::cases::{all_pass, files_in, run_on};
use crate::{is_deep, reference_or_main_targets};

const MATH: &str = "generated_tests/cl/builtin/math";
const EXECUTE: &str = "tests/cl/program/execute";

/// Each suite's name, its folder, the patterns of its files, and the number of those files that have no bug of their own.
const SUITES: [(&str, &str, &str, usize); 12] = [
    ("vload", VLOAD, "*.cl", 28),
    ("vstore", "generated_tests/cl/vstore", "*.cl", 45),
    ("math", MATH, "*.cl", 60),
    ("ilogb", "tests/cl/program/execute/builtin/math", "*.cl", 1),
    ("common", "generated_tests/cl/builtin/common", "*.cl", 9),
    ("integer", "generated_tests/cl/builtin/int", "*.cl", 130),
    ("relational", "generated_tests/cl/builtin/relational", "*.cl", 14),
    ("shuffle", "generated_tests/cl/builtin/misc", "*.cl", 22),
    ("store", "generated_tests/cl/store", "*.program_test", 100),
    ("atomic", "tests/cl/program/execute/builtin/atomic", "*.cl", 98),
    ("programs", EXECUTE, "*.cl *.program_test", 89),
    ("convert", "tests/cl/program/execute/builtin/convert", "*.cl", 1),
];

/// A builtin whose file expects a wrong value, and each such work-item with its mismatch.
/// docs/case-files.md has the evidence.
type WrongFile = (&'static str, &'static [(usize, &'static str)]);
const WRONG_FILES: [WrongFile; 6] = [
    ("ceil", &[(1, "got -0x0p+0 [0x80000000], expected 0x0p+0 [0x00000000]")]),
    ("copysign", &[(5, "got 0x1p+2 [0x40800000], expected nan [0x7fc00000]")]),
    ("fmod", &[(5, "got 0x1.8p+1 [0x40400000], expected nan [0x7fc00000]")]),
    ("pow", &[(5, "got 0x0p+0 [0x00000000], expected inf [0x7f800000]")]),
    ("tanpi", &[(2, "got -0x0p+0 [0x80000000], expected 0x0p+0 [0x00000000]")]),
    ("tgamma", &[(3, "got inf [0x7f800000], expected nan [0x7fc00000]")]),
];

const VLOAD: &str = "generated_tests/cl/vload";
/// The files of `vload` with a test that copies eight elements out of a buffer of seven.
const READS_PAST: &str =
    "vload-*-local.cl vload-*-private.cl vload_half-float-local.cl vload_half-float-private.cl";

const OVERRUN: &str = "outside";
const SKIP: &str = "";

/// Whole programs that are meant to skip, overrun a buffer or expect a wrong value, as docs/case-files.md says: the
/// file, the number of its tests that do not pass, and what each of those reports.
const EXCUSED: [(&str, usize, &str); 12] = [
    ("amdgcn-callee-saved-registers.cl", 1, SKIP),
    ("call-clobbers-amdgcn.cl", 5, SKIP),
    ("program-tester-check-local-size-test-should-skip.cl", 1, SKIP),
    ("bswap.cl", 1, OVERRUN),
    ("builtin/atomic/atomic_int64_cmpxchg-local.cl", 2, OVERRUN),
    ("clz-optimizations.cl", 2, OVERRUN),
    ("constant-load.cl", 1, OVERRUN),
    ("pyrit-wpa-psk.cl", 1, OVERRUN),
    ("amdgcn-f32-inline-immediates.cl", 1, "got 0x1p-143 [0x00000040], expected 0x0p+0"),
    ("fdiv-modifiers-f32.cl", 1, "got inf [0x7f800000], expected nan"),
    ("fdiv-modifiers-f64.cl", 1, "got inf [0x7ff0000000000000], expected nan"),
    ("vector-arithmetic-float4.program_test", 2, "got -0x0p+0 [0x80000000], expected 0x0p+0"),
];

fn trial(name: &str, test: impl FnOnce(&Path) -> Result<(), Failed> + Send + 'static) -> Trial {
    Trial::ignorable_test(format!("piglit::{name}"), || match env::var_os("CLFORGE_PIGLIT") {
        Some(root) => test(Path::new(&root)).map(|()| Completion::Completed),
        None => Ok(Completion::ignored_with(
            "CLFORGE_PIGLIT is not set: `make test` fetches piglit where there is apt",
        )),
    })
}

fn run(files: &[PathBuf], strictness: Strictness) -> Result<Vec<FileResult>, Failed> {
    run_on(reference_or_main_targets(), files, Inlining::On, strictness)
}

fn matching(folder: &Path, patterns: &str) -> Vec<PathBuf> {
    let mut files = files_in(folder);
    files.retain(|file| {
        patterns.split(' ').any(|pattern| {
            WildMatch::new(pattern).matches(&file.file_name().unwrap().to_string_lossy())
        })
    });
    files
}

fn file_of(root: &Path, builtin: &str) -> Vec<PathBuf> {
    matching(&root.join(MATH), &format!("*-{builtin}-*"))
}

pub fn trials() -> Vec<Trial> {
    let suites = SUITES.map(|(name, folder, patterns, count)| {
        trial(name, move |root| {
            let mut files = matching(&root.join(folder), patterns);
            let wrong = WRONG_FILES.iter().flat_map(|(builtin, _)| file_of(root, builtin));
            let wrong = wrong.chain(matching(&root.join(VLOAD), READS_PAST));
            let wrong: Vec<_> =
                wrong.chain(EXCUSED.map(|(file, ..)| root.join(EXECUTE).join(file))).collect();
            files.retain(|file| !wrong.contains(file));
            assert_eq!(files.len(), count);
            // The generated files repeat one test for each type or builtin.
            let step = if folder.starts_with("generated_tests") && !is_deep() { 3 } else { 1 };
            let files = Vec::from_iter(files.into_iter().step_by(step));
            all_pass(&run(&files, Strictness::Strict)?)
        })
    });
    suites
        .into_iter()
        .chain(WRONG_FILES.map(|file| trial(file.0, move |root| only_mismatch(root, file))))
        .chain([
            trial("excused", excused),
            trial("builds", builds),
            trial("vload_reads_past", reads_past),
        ])
        .collect()
}

/// In each excused file, exactly the listed number of tests do not pass, and for the listed reason.
fn excused(root: &Path) -> Result<(), Failed> {
    let files = EXCUSED.map(|(file, ..)| root.join(EXECUTE).join(file));
    let results = run(&files, Strictness::Strict)?;
    for ((file, count, report), result) in EXCUSED.into_iter().zip(results) {
        let others: Vec<_> =
            result.subtests.iter().filter(|subtest| subtest.status != Status::Pass).collect();
        assert_eq!(
            (others.len(), result.error),
            (count * reference_or_main_targets().len(), None),
            "{file}"
        );
        for subtest in others {
            assert_eq!(subtest.status, if report == SKIP { Status::Skip } else { Status::Fail });
            assert!(
                subtest.details.iter().all(|line| line.contains(report)),
                "{file}: {subtest:?}"
            );
        }
    }
    Ok(())
}

/// In the files that read past a buffer, that read is the only error: every value is right.
fn reads_past(root: &Path) -> Result<(), Failed> {
    let files = matching(&root.join(VLOAD), READS_PAST);
    assert_eq!(files.len(), 24);
    for result in run(&files, Strictness::Strict)? {
        let others = result.subtests.iter().filter(|subtest| subtest.status != Status::Pass);
        assert_eq!(
            (others.clone().count(), &result.error),
            (reference_or_main_targets().len(), &None)
        );
        for subtest in others {
            let is_the_read =
                |line: &String| line.contains("it reads") && line.contains("the only one");
            assert!(
                subtest.name.ends_with('3')
                    && matches!(&subtest.details[..], [line] if is_the_read(line)),
                "{subtest:?}"
            );
        }
    }
    Ok(())
}

/// piglit's build tests, whose programs only have to build or to be refused.
fn builds(root: &Path) -> Result<(), Failed> {
    let folder = root.join("tests/cl/program/build");
    let files = [matching(&folder, "*.cl"), matching(&folder.join("fail"), "*.cl")].concat();
    assert_eq!(files.len(), 22);
    for result in run(&files, Strictness::Strict)? {
        if result.file.ends_with("include-directories.cl") {
            // Debian does not package its header.
            assert!(result.error.unwrap().contains("'include_test.h' file not found"));
        } else {
            let passed = result.subtests.iter().filter(|subtest| subtest.status == Status::Pass);
            assert_eq!(passed.count(), reference_or_main_targets().len(), "{result:?}");
        }
    }
    Ok(())
}

/// A file that expects wrong values passes under piglit's lenient comparison, and has no other mismatch under the strict one.
fn only_mismatch(root: &Path, (builtin, errors): WrongFile) -> Result<(), Failed> {
    let files = file_of(root, builtin);
    all_pass(&run(&files, Strictness::Lenient)?)?;
    for subtest in &run(&files, Strictness::Strict)?[0].subtests {
        // A work-item has the same input in each of its lanes.
        let lanes: usize =
            subtest.name.strip_prefix(&format!("{builtin} float")).unwrap().parse()?;
        let mismatches = errors.iter().flat_map(|(item, text)| {
            (item * lanes..(item + 1) * lanes)
                .map(move |index| format!("argument 0, value {index}: {text}"))
        });
        assert_eq!(subtest.status, Status::Fail);
        assert_eq!(subtest.details, mismatches.collect::<Vec<_>>());
    }
    Ok(())
}
