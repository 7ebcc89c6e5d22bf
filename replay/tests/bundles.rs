//! Replays bundles where neither clang nor lld can be found: new ones, and one that the first release exported.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use clforge_catalog::{Evidence, Inlining, Target};
use clforge_check::bundle::Bundle;
use clforge_harness::check::{self, Against, Check, Promise, Report, Verdict};
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use serde_json::Value;
use tempfile::TempDir;

const IS_X86: bool = cfg!(target_arch = "x86_64");
/// A target that this CPU runs. `clforge-replay` emulates none.
const NATIVE: &str = if IS_X86 { "x86-128" } else { "aarch64" };

fn export(
    patterns: &str,
    targets: &str,
    change: impl FnOnce(Check) -> Check,
) -> Result<TempDir, Failed> {
    let check = change(Check {
        patterns: patterns.split(' ').map(Into::into).collect(),
        targets: targets.split(' ').map(Target::named).collect::<Result<_, _>>()?,
        inlining: vec![Inlining::On],
        ..Check::default()
    });
    let folder = tempfile::tempdir()?;
    check::export(&check, &folder.path().join("b"), |_, _| ())?
        .map_err(|report| report.to_string())?;
    Ok(folder)
}

/// Runs `clforge-replay` on the bundle `b` in the folder. Gives its exit status, and all that it printed.
fn replay(folder: &TempDir, arguments: &[&str]) -> Result<(i32, String), Failed> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clforge-replay"));
    command
        .arg("b")
        .args(arguments)
        .current_dir(folder)
        .env("PATH", "")
        .env("CUDA_VISIBLE_DEVICES", "");
    let output = command.env_remove("CLFORGE_CLANG").env_remove("CLFORGE_LLD").output()?;
    Ok((
        output.status.code().ok_or("it crashed")?,
        String::from_utf8([output.stdout, output.stderr].concat())?,
    ))
}

#[track_caller]
fn expect(folder: &TempDir, arguments: &[&str], status: i32, text: &str) -> Result<String, Failed> {
    let (got, output) = replay(folder, arguments)?;
    assert!(got == status && output.contains(text), "{arguments:?} ended with {got}:\n{output}");
    Ok(output)
}

fn edit_index(folder: &TempDir, change: impl FnOnce(&mut Value)) -> Result<(), Failed> {
    let path = folder.path().join("b/bundle.json");
    let mut index = serde_json::from_slice(&fs::read(&path)?)?;
    change(&mut index);
    Ok(fs::write(path, index.to_string())?)
}

fn every_kind_of_check_replays() -> Result<(), Failed> {
    let patterns = "exp(float*) native_log(float) convert_int_rtp(double) vload3(*global*short*) get_group_id \
        work_group_reduce_add(float) atom_add(*local*long*) read_imagef(read_only*image3d_t,sampler_t,float4)";
    let folder = export(patterns, "x86-128 aarch64 nvptx64", |check| check)?;
    expect(&folder, &["--report", "r"], 0, "skipped nvptx64")?;
    let report = Report::read(&folder.path().join("r"))?;
    assert_eq!(report.devices.len(), 3);
    for device in &report.devices {
        let expected = if device.name == NATIVE { Evidence::Hardware } else { Evidence::Skipped };
        assert_eq!(device.evidence, expected);
    }
    assert_eq!(report.outcomes.len(), 15);
    for outcome in report.outcomes {
        let bits =
            if outcome.builtin.starts_with("native") { Verdict::Exempt } else { Verdict::Pass };
        assert_eq!(
            (outcome.specification, outcome.same_bits),
            (Verdict::Pass, bits),
            "{}",
            outcome.builtin
        );
    }
    expect(&folder, &["--device", "nvptx64"], 2, "nvptx64 is skipped")?;
    expect(&folder, &["--device", "x86-256"], 2, "not for `x86-256`")?;
    expect(&folder, &["sin"], 2, "does not have its kernel").map(drop)
}

fn another_digest_fails_and_replays() -> Result<(), Failed> {
    let records = Path::new(env!("CARGO_MANIFEST_DIR")).join("../kernel-lib/accuracy");
    let against = Some(Against::read(records, true)?);
    let folder = export("log(float4) log2(float4)", NATIVE, |check| Check { against, ..check })?;
    expect(&folder, &[], 0, "2 passed")?;
    edit_index(&folder, |index| {
        index["digests"]["log2 float"] = index["digests"]["log float"].clone()
    })?;
    let report: Report = serde_json::from_str(&expect(&folder, &["--json"], 1, "")?)?;
    let [failure] = &report.failures[..] else { return Err(report.into()) };
    assert_eq!(failure.promise, Promise::SameBits);
    assert_eq!(failure.replay, format!("clforge-replay b 'log2(float4)' --device {NATIVE}"));
    expect(&folder, &["log2(float4)", "--device", NATIVE], 1, "0 passed, 1 failed")?;
    edit_index(&folder, |index| index["programs"][0][0] = "another".into())?;
    expect(&folder, &[], 2, "does not have its kernel")?;
    edit_index(&folder, |index| index["digests"] = serde_json::json!({}))?;
    expect(&folder, &[], 2, "no digest for log float").map(drop)
}

fn a_damaged_bundle_is_refused() -> Result<(), Failed> {
    let folder = export("abs(int)", NATIVE, |check| check)?;
    let name = format!("{NATIVE}-on-0.zst");
    let path = folder.path().join("b").join(&name);
    let mut bytes = fs::read(&path)?;
    *bytes.last_mut().ok_or("it is empty")? ^= 1;
    fs::write(&path, bytes)?;
    expect(&folder, &[], 2, &name)?;
    edit_index(&folder, |index| index["version"] = 2.into())?;
    expect(&folder, &[], 2, "version 2")?;
    let again = check::export(&Check::default(), &folder.path().join("b"), |_, _| ());
    assert!(again.is_err_and(|error| error.to_string().contains("is not empty")));
    Ok(())
}

/// Replays the bundle `b` in the folder on a device of Intel's runtime. Gives `None` if that is not installed.
fn replay_on_intel(folder: &TempDir, device: &str) -> Result<Option<Report>, Failed> {
    let Some(prefix) = std::env::var_os("CLFORGE_INTEL") else { return Ok(None) };
    let mut command = Command::new(env!("CARGO_BIN_EXE_clforge-replay"));
    command.args(["b", "--device", device, "--json"]).current_dir(folder);
    command.env("OCL_ICD_VENDORS", Path::new(&prefix).join("etc/OpenCL/vendors"));
    let output = command.env("LD_LIBRARY_PATH", Path::new(&prefix).join("lib")).output()?;
    Ok(Some(serde_json::from_slice(&output.stdout).map_err(|_| format!("{output:?}"))?))
}

fn without_intel() -> Completion {
    Completion::ignored_with("CLFORGE_INTEL is not set: `ci/setup tests` installs that runtime")
}

fn a_platform_runs_the_source() -> Result<Completion, Failed> {
    let folder = export("clz(ushort3) step(float,float) barrier", "x86-128", |check| check)?;
    let Some(report) = replay_on_intel(&folder, "opencl:Intel")? else {
        return Ok(without_intel());
    };
    let verdicts: Vec<_> = report
        .outcomes
        .iter()
        .map(|outcome| (outcome.builtin.as_str(), outcome.specification))
        .collect();
    // Intel's runtime has a bug: it gives 0 for step(1, NaN).
    assert_eq!(verdicts[0], ("step(float, float)", Verdict::Fail));
    assert_eq!(verdicts[1..], [("clz(ushort3)", Verdict::Pass), ("barrier(uint)", Verdict::Pass)]);
    Ok(Completion::Completed)
}

/// A folder whose `b` is the bundle that the first release exported for x86-128, spirv64 and nvptx64.
fn released() -> Result<(TempDir, Bundle), Failed> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1/bundle");
    let folder = tempfile::tempdir()?;
    std::os::unix::fs::symlink(&path, folder.path().join("b"))?;
    Ok((folder, Bundle::read(&path)?))
}

/// Requires each of the released bundle's eight overloads to have passed. Gives the tests whose digests are not the bundle's.
#[track_caller]
fn with_other_digests<'r>(report: &'r Report, bundle: &Bundle) -> Vec<&'r str> {
    let verdicts = report.outcomes.iter().map(|outcome| outcome.specification);
    assert_eq!(Vec::from_iter(verdicts), [Verdict::Pass; 8], "{report}");
    assert!(report.failures.is_empty(), "{report}");
    let others = report.outcomes.iter().filter(|each| each.digest != bundle.digests[&each.test]);
    others.map(|each| each.test.as_str()).collect()
}

fn version_1_replays_on_a_cpu() -> Result<Completion, Failed> {
    if !IS_X86 {
        return Ok(Completion::ignored_with("the released bundle's only CPU is x86-128"));
    }
    let (folder, bundle) = released()?;
    let report = expect(&folder, &["--device", "x86-128", "--json"], 0, "")?;
    assert_eq!(with_other_digests(&serde_json::from_str(&report)?, &bundle), [""; 0]);
    Ok(Completion::Completed)
}

fn version_1_replays_on_a_platform() -> Result<Completion, Failed> {
    let (folder, bundle) = released()?;
    // The platform runs the bundle's SPIR-V, and then its own builtins, whose `exp` has other bits.
    for (device, expected) in [("spirv64:Intel", &[][..]), ("opencl:Intel", &["exp float"])] {
        let Some(report) = replay_on_intel(&folder, device)? else { return Ok(without_intel()) };
        let mut others = with_other_digests(&report, &bundle);
        // A platform has its own work-group sizes and image formats, so the tests that use those get other inputs.
        others.retain(|test| !test.contains("group") && !test.contains("image"));
        assert_eq!(others, expected, "{report}");
    }
    Ok(Completion::Completed)
}

/// Running the PTX needs a GPU, so this test only reads it.
fn version_1_has_ptx_for_each_kernel() -> Result<(), Failed> {
    let (folder, bundle) = released()?;
    assert_eq!(bundle.programs.concat().len(), 8);
    for (number, keys) in bundle.programs.iter().enumerate() {
        let program =
            Bundle::read_program(&folder.path().join("b"), number, "nvptx64", Inlining::On)?;
        let entries = String::from_utf8(program.code)?.matches(".entry ").count();
        assert_eq!([program.kernels.len(), entries], [keys.len(); 2]);
    }
    Ok(())
}

fn main() -> ExitCode {
    clforge_harness::worker::serve_if_asked();
    let trials = vec![
        Trial::test("every_kind_of_check_replays", every_kind_of_check_replays),
        Trial::test("another_digest_fails_and_replays", another_digest_fails_and_replays),
        Trial::test("a_damaged_bundle_is_refused", a_damaged_bundle_is_refused),
        Trial::ignorable_test("a_platform_runs_the_source", a_platform_runs_the_source),
        Trial::ignorable_test("version_1_replays_on_a_cpu", version_1_replays_on_a_cpu),
        Trial::ignorable_test("version_1_replays_on_a_platform", version_1_replays_on_a_platform),
        Trial::test("version_1_has_ptx_for_each_kernel", version_1_has_ptx_for_each_kernel),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
