//! Finds the builtins that a library or a platform has lost since its known failures were recorded.

use crate::known::KnownFailures;
use crate::known::signatures::{Signatures, hash};
use crate::report::document::Report;
use crate::report::known_failure::{Inventory, KnownFailure};
use crate::report::outcome::Missing;

impl KnownFailures {
    /// The overloads that the file lists as defined or as failing, and that the check could not find.
    pub(super) fn missing(&self, report: &Report) -> Vec<Missing> {
        let mut missing = Vec::new();
        for Inventory { device, lacking, .. } in &report.inventories {
            let Some(listed) = self.defined.get(device) else { continue };
            let gone = lacking.iter().filter(|(builtin, _)| listed.0.contains(&hash(builtin)));
            missing.extend(gone.map(|(builtin, reason)| Missing {
                builtin: builtin.clone(),
                device: device.clone(),
                reason: reason.clone(),
            }));
        }
        for entry in &self.failures {
            let signatures = entry.signatures();
            if !missing
                .iter()
                .any(|each| signatures.contains(&each.builtin) && entry.is_for(&each.device))
            {
                missing.extend(entry.missing(report));
            }
        }
        missing
    }

    /// Records the overloads that are defined now, and removes those that the check found missing.
    pub(super) fn update_defined(&mut self, report: &Report) {
        self.failures.retain(|entry| entry.missing(report).is_none());
        for Inventory { device, defined, lacking } in &report.inventories {
            let Signatures(listed) = self.defined.entry(device.clone()).or_default();
            lacking.keys().for_each(|builtin| _ = listed.remove(&hash(builtin)));
            listed.extend(defined.iter().map(|builtin| hash(builtin)));
        }
    }
}

impl KnownFailure {
    /// The report's entry for this known failure, if none of its devices has any of its overloads.
    fn missing(&self, report: &Report) -> Option<Missing> {
        let (signatures, mut found) = (self.signatures(), None);
        for device in report.devices.iter().filter(|device| self.is_for(&device.name)) {
            let inventory = report.inventories.iter().find(|each| each.device == device.name)?;
            if signatures.iter().any(|each| inventory.defined.contains(each)) {
                return None;
            }
            let reason = signatures.iter().filter_map(|each| inventory.lacking.get(each)).min();
            found = found.or(reason.map(|reason| Missing {
                builtin: self.builtin.clone(),
                device: device.name.clone(),
                reason: reason.clone(),
            }));
        }
        found
    }
}
