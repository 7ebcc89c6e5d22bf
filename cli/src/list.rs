//! `clforge targets` and `clforge devices`.

use anyhow::Result;
use clforge_catalog::{Evidence, Target};
use clforge_harness::Device;
use clforge_toolchain::Clang;
use serde_json::json;

use crate::Ending;
use crate::output::{Output, table};

pub fn targets(output: Output) -> Result<Ending> {
    let entry = |t: &Target| json!({ "name": t.name, "description": t.description, "triple": t.triple, "cpu": t.cpu, "features": t.features, "register_bits": t.register_bits });
    let row = |target: &Target| [target.name, target.triple, target.description].map(String::from);
    let entries: Vec<_> = Target::all().iter().map(entry).collect();
    output.print(&entries, || table(["target", "triple", "is"], Target::all().iter().map(row)))?;
    Ok(Ending::Passed)
}

fn status(target: &'static Target) -> (Evidence, String) {
    if let Err(error) = Clang::find() {
        return (Evidence::Skipped, error.to_string());
    }
    match Device::open(target) {
        Ok(Device { evidence: Evidence::AbiOnly, isa, .. }) => (
            Evidence::AbiOnly,
            format!(
                "runs on the instructions of {isa}: this processor is not {}",
                target.description
            ),
        ),
        Ok(Device { evidence: Evidence::Emulated, .. }) => {
            (Evidence::Emulated, "runs under qemu-user".into())
        }
        Ok(device) if target.is_gpu() => match Device::hardware_name(target) {
            Ok(name) => (device.evidence, format!("runs on {name}")),
            Err(error) => {
                (device.evidence, format!("runs on this processor, against a model: {error}"))
            }
        },
        Ok(device) => (device.evidence, "runs on this processor".into()),
        Err(error) => (Evidence::Skipped, error.to_string()),
    }
}

pub fn devices(output: Output) -> Result<Ending> {
    let devices: Vec<_> =
        Target::all().iter().map(|target| (target.name, status(target))).collect();
    let entries: Vec<_> = devices
        .iter()
        .map(|(name, (evidence, note))| json!({ "name": name, "evidence": evidence, "note": note }))
        .collect();
    let rows = devices
        .into_iter()
        .map(|(name, (evidence, note))| [name.into(), evidence.to_string(), note]);
    output.print(&entries, || table(["device", "evidence", "note"], rows))?;
    Ok(Ending::Passed)
}
