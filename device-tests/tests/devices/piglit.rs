//! piglit's own files for the builtins that the library has. `ci/setup tests` unpacks them from Debian's
//! package, outside the repository, and `CLFORGE_PIGLIT` says where.

use std::env;
use std::path::{Path, PathBuf};

use clforge_compiler::Inlining;
use clforge_harness::case::{Status, Strictness};
use libtest_mimic::{Completion, Failed, Trial};
use wildmatch::WildMatch;

use crate::cases::{all_pass, files_in, run_everywhere};

const MATH: &str = "generated_tests/cl/builtin/math";
const EXECUTE: &str = "tests/cl/program/execute";

/// A name, a folder, the patterns of its files, and how many there must be.
const SUITES: [(&str, &str, &str, usize); 7] = [
    ("vload", "generated_tests/cl/vload", "*.cl", 52),
    ("vstore", "generated_tests/cl/vstore", "*.cl", 45),
    ("math", MATH, "*-sin-* *-cos-* *-exp-* *-exp2-* *-log-* *-log2-* *-sqrt-* *-fma-*", 8),
    ("work_item", EXECUTE, "get-*.cl global-offset.cl calls-workitem-id.cl", 9),
    ("image", EXECUTE, "image-*.cl sampler.cl", 4),
    ("vectors", EXECUTE, "vector-conversion.cl vector-load-int4.cl vector-store-int4.cl", 3),
    ("convert", "tests/cl/program/execute/builtin/convert", "*.cl", 1),
];

fn trial(name: &str, test: impl FnOnce(&Path) -> Result<(), Failed> + Send + 'static) -> Trial {
    Trial::ignorable_test(format!("piglit::{name}"), || match env::var_os("CLFORGE_PIGLIT") {
        Some(root) => test(Path::new(&root)).map(|()| Completion::Completed),
        None => Ok(Completion::ignored_with(
            "CLFORGE_PIGLIT is not set: `make test` fetches piglit where there is apt",
        )),
    })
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

pub fn trials() -> Vec<Trial> {
    let suites = SUITES.map(|(name, folder, patterns, count)| {
        trial(name, move |root| {
            let files = matching(&root.join(folder), patterns);
            assert_eq!(files.len(), count);
            all_pass(&run_everywhere(&files, Inlining::On, Strictness::Strict)?)
        })
    });
    suites.into_iter().chain([trial("pow", pow)]).collect()
}

/// This file is at fault: it expects infinity for pow(2147483647, -infinity), where C99 F.9.4.4 and
/// so OpenCL prescribe +0. piglit's tester accepts any number for an expected infinity.
fn pow(root: &Path) -> Result<(), Failed> {
    let files = matching(&root.join(MATH), "*-pow-*");
    all_pass(&run_everywhere(&files, Inlining::On, Strictness::Lenient)?)?;
    for subtest in &run_everywhere(&files, Inlining::On, Strictness::Strict)?[0].subtests {
        // The sixth work-item has that input, in each of its lanes.
        let lanes: usize = subtest.name.strip_prefix("pow float").unwrap().parse()?;
        let mismatch = |index| {
            format!("argument 0, value {index}: got 0x0p+0 [0x00000000], expected inf [0x7f800000]")
        };
        assert_eq!(subtest.status, Status::Fail);
        assert_eq!(subtest.details, (5 * lanes..6 * lanes).map(mismatch).collect::<Vec<_>>());
    }
    Ok(())
}
