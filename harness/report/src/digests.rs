//! Compares the bits of two checks that ran on different machines, and perhaps on different devices.

use std::collections::{BTreeSet, HashMap};

use clforge_catalog::{Driver, Family, Target};
use clforge_check::{Outcome, Report, Verdict};
use clforge_harness::Device;
use clforge_harness::Error;

use crate::regressions::{Area, Regressions};

/// The outcomes that clforge promises the same bits for, by overload.
fn promised(report: &Report) -> HashMap<&String, Vec<&Outcome>> {
    let mut found = HashMap::<_, Vec<_>>::new();
    for outcome in &report.outcomes {
        // A GPU's image unit gives its own results, and an OpenCL platform is tested on different inputs.
        let is_cpu = Target::named(&outcome.device)
            .is_ok_and(|target| target.capabilities.driver == Some(Driver::Host));
        let is_platform = outcome.device == "spirv64"
            || [Device::ON_PLATFORM, Device::PLATFORMS_OWN]
                .iter()
                .any(|prefix| outcome.device.starts_with(prefix));
        if outcome.skipped.is_none()
            && outcome.same_bits != Verdict::Exempt
            && !is_platform
            && (is_cpu || outcome.family != Family::Image)
        {
            found.entry(&outcome.builtin).or_default().push(outcome);
        }
    }
    found
}

impl Regressions {
    /// Compares the digests of two checks. Each overload must be in both, and have the same digest on all their
    /// devices.
    pub fn across(first: &Report, second: &Report) -> Result<Self, Error> {
        let inputs = |report: &Report| {
            (report.seed, report.samples, report.exhaustive, report.shard.clone())
        };
        if inputs(first) != inputs(second) {
            return Err(Error::Input(
                "the checks had other seeds, samples or shards, so their digests cannot agree"
                    .into(),
            ));
        }
        let (mut all, sides, mut compared) = (Self::none(), [promised(first), promised(second)], 0);
        for &builtin in BTreeSet::from_iter(sides.iter().flat_map(HashMap::keys)) {
            let [Some(a), Some(b)] = sides.each_ref().map(|side| side.get(builtin)) else {
                all.add(
                    Area::Coverage,
                    builtin,
                    "any device",
                    "only one of the checks has it".into(),
                    None,
                );
                continue;
            };
            compared += 1;
            let others =
                a.iter().map(|each| (first, each)).chain(b.iter().map(|each| (second, each)));
            for (report, other) in others.filter(|(_, other)| other.digest != a[0].digest).take(1) {
                let change = format!(
                    "its bits there ({}) are not the first check's on {} ({})",
                    other.evidence, a[0].device, a[0].evidence
                );
                all.add(Area::Bits, builtin, &other.device, change, Some(report.replay(other)));
            }
        }
        if compared == 0 {
            return Err(Error::Input(
                "the checks have no overload in common that promises the same bits".into(),
            ));
        }
        all.regressions.sort_by_key(|regression| regression.area);
        all.notes.push(format!("the digests of {compared} overloads were compared"));
        Ok(all)
    }
}
