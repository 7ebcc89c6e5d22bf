//! The math does not count on a runtime's float division and square root, which may be 3 ULP off.

use std::fs;
use std::path::Path;

use clforge_case::Strictness;
use clforge_catalog::{Catalog, Family, Width};
use clforge_compiler::{Build, Distribution, Inlining};
use libtest_mimic::Failed;

use crate::cases::{all_pass, run_on};

/// Stands in for `primitive/estimate.h`. The error depends on the operand's bits.
const POOR_ESTIMATES: &str = "
float spoilt(float right, float operand) {
  int error = (as_uint(operand) * 2654435761u >> 16) % 7 - 3;
  return isnormal(right) && fabs(right) < 0x1p127f ? as_float(as_int(right) + error) : right;
}
float div_estimate(float a, float b) { return spoilt(a / b, b); }
float sqrt_estimate(float x) { return spoilt(sqrt(x), x); }
";

/// A case file that counts the results that differ from this CPU's. The operands are any bits, numbers of few digits, and
/// numbers whose quotient is subnormal.
const CASE: &str = r#"/*!
[config]
kernel_name: compare
global_size: 1048576 0 0
clc_version_min: 20
build_options: -DELEMENT=float -DWIDTH=1 -I ESTIMATES -I SOURCES

[test]
name: quotients and roots
arg_in: 0 buffer int[2] 0 0
arg_out: 0 buffer int[2] 0 0
!*/
#include "targets/spirv/primitive/division.h"

uint mixed(uint n) { n *= 0x9e3779b1; n ^= n >> 15; n *= 0x85ebca77; return n ^ n >> 13; }
bool differ(float a, float b) { return as_uint(a) != as_uint(b) && !(isnan(a) && isnan(b)); }

kernel void compare(global int *wrong) {
  uint id = get_global_id(0), x = mixed(id), y = mixed(~id);
  uint fine = 0x7fffff >> mixed(x) % 24;
  if (id & 1) x &= ~fine;
  if (id & 2) y = id & 4 ? y | fine : y & ~fine;
  if (id & 8) x &= 0x83ffffff, y = y & 0x87ffffff | 0x40000000;
  float a = as_float(x), b = as_float(y);
  if (differ(div_rte(a, b), a / b)) atomic_inc(wrong);
  if (differ(sqrt_rte(a), sqrt(a)) || differ(sqrt_rte(b), sqrt(b))) atomic_inc(wrong + 1);
}
"#;

/// The runtimes at hand divide better than they must, so this runs spirv64's functions on the CPU.
pub fn poor_estimates_give_rounded_results() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("primitive"))?;
    fs::write(folder.path().join("primitive/estimate.h"), POOR_ESTIMATES)?;
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("../kernel-lib/cl");
    std::os::unix::fs::symlink(sources, folder.path().join("cl"))?;
    let case = CASE.replace("ESTIMATES", &folder.path().display().to_string());
    let path = folder.path().join("division.cl");
    fs::write(&path, case.replace("SOURCES", &folder.path().join("cl").display().to_string()))?;
    all_pass(&run_on(vec![crate::reference_target()], &[path], Inlining::On, Strictness::Strict)?)
}

/// Every float division and square root in spirv64's math is marked as an estimate, by the flag `arcp`.
pub fn every_float_division_is_an_estimate() -> Result<(), Failed> {
    let overloads = Vec::from_iter(Catalog::get().in_scope().iter().filter(|overload| {
        matches!(overload.family, Family::Math | Family::Common | Family::Geometric)
            && matches!(overload.width(), Width::One | Width::Four)
    }));
    let bitcode = Distribution::part(&Build::new(super::spirv64())?, &overloads)?;
    let text = clforge_ir::parse_bitcode(&clforge_ir::context(), &bitcode)?.to_string();
    let operations =
        text.lines().filter(|line| line.contains(" = fdiv ") || line.contains("@llvm.sqrt."));
    let in_float = operations.filter(|line| line.contains(" = ") && !line.contains("double"));
    let (estimates, others): (Vec<_>, Vec<_>) = in_float.partition(|line| line.contains(" arcp "));
    assert!(!estimates.is_empty());
    assert_eq!(others, [""; 0]);
    Ok(())
}
