//! `clforge targets` and `clforge devices`: list the targets, and how each runs on this machine.

use anyhow::Result;
use clforge_catalog::{Evidence, Target};
use clforge_harness::{Device, Platform};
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
            format!("runs on the instructions of {isa}: this CPU is not {}", target.description),
        ),
        Ok(Device { evidence: Evidence::Emulated, .. }) => {
            (Evidence::Emulated, "runs under qemu-user".into())
        }
        Ok(device) => match Device::hardware_name(target) {
            Ok(name) => {
                let caveat =
                    device.caveat().map(|caveat| format!(". {caveat}")).unwrap_or_default();
                (device.evidence, format!("runs on {name}{caveat}"))
            }
            Err(error) => (device.evidence, format!("runs on this CPU, against a model: {error}")),
        },
        Err(error) => (Evidence::Skipped, error.to_string()),
    }
}

fn of_platform(
    Platform { description, label, .. }: &Platform,
) -> Vec<(String, (Evidence, String))> {
    let device = |prefix, builtins| {
        let note = format!("runs {builtins}, with the driver {}", description.version);
        (format!("{prefix}{label}"), (Evidence::Hardware, note))
    };
    let ours = description.takes_spirv.then(|| device(Device::ON_PLATFORM, "clforge's library"));
    ours.into_iter().chain([device(Device::PLATFORMS_OWN, "its own builtins")]).collect()
}

pub fn devices(output: Output) -> Result<Ending> {
    let targets = Target::all().iter().map(|target| (target.name.into(), status(target)));
    let devices: Vec<(String, _)> = targets.chain(Platform::all().flat_map(of_platform)).collect();
    let entries: Vec<_> = devices
        .iter()
        .map(|(name, (evidence, note))| json!({ "name": name, "evidence": evidence, "note": note }))
        .collect();
    let rows =
        devices.into_iter().map(|(name, (evidence, note))| [name, evidence.to_string(), note]);
    output.print(&entries, || table(["device", "evidence", "note"], rows))?;
    Ok(Ending::Passed)
}
