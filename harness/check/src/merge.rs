//! Merges the reports of a check's shards into the report that the whole check would give.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use clforge_catalog::Evidence;

use crate::error::Error;
use crate::known::KnownFailures;
use crate::report::document::Report;
use crate::report::outcome::DeviceEntry;
use crate::report::result::{conclude, joined};
use crate::report::sharding::Sharding;
use crate::shard::CheckShard;

/// Names the first difference which shows that two shards belong to different checks.
fn mismatch([a, b]: [&Report; 2]) -> Option<&'static str> {
    // Machines may run a device in different ways, but one that skips it leaves a part of the check undone.
    let devices = |report: &'_ Report| {
        let runs =
            |device: &DeviceEntry| (device.name.clone(), device.evidence != Evidence::Skipped);
        Vec::from_iter(report.devices.iter().map(runs))
    };
    let differ = |part: fn(&Sharding) -> &String| {
        a.sharding.as_ref().map(part) != b.sharding.as_ref().map(part)
    };
    let differences = [
        ("seeds", a.seed != b.seed),
        ("numbers of samples", a.samples != b.samples),
        ("options", (&a.options, a.quick) != (&b.options, b.quick)),
        ("devices that run", devices(a) != devices(b)),
        ("libraries, or versions of clforge or LLVM", differ(|sharding| &sharding.library)),
        ("builtins, modes or records", differ(|sharding| &sharding.plan)),
        (
            "known failures",
            a.sharding.as_ref().map(|each| &each.known)
                != b.sharding.as_ref().map(|each| &each.known),
        ),
    ];
    differences.into_iter().find_map(|(what, differs)| differs.then_some(what))
}

/// Sorts the reports by shard. It is an error unless they are all the shards of one check, each exactly once.
fn complete(named: Vec<(String, Report)>) -> Result<Vec<Report>, String> {
    let mut shards = BTreeMap::<usize, (String, Report)>::new();
    let mut count = 1;
    for (name, report) in named {
        let shard: CheckShard =
            report.shard.parse().map_err(|cause| format!("in {name}, {cause}"))?;
        if let Some((other, first)) = shards.values().next() {
            if shard.count != count {
                return Err(format!(
                    "{name} is shard {shard}, and {other} is shard {}",
                    first.shard
                ));
            } else if let Some((earlier, _)) = shards.get(&shard.index) {
                return Err(format!("{name} and {earlier} are both shard {shard}"));
            } else if let Some(what) = mismatch([first, &report]) {
                return Err(format!("{name} and {other} have different {what}"));
            }
        }
        if shard.count > 1 && report.sharding.is_none() {
            return Err(format!("{name} lacks what a merge needs: run that shard again"));
        }
        count = shard.count;
        shards.insert(shard.index, (name, report));
    }
    let missing = (1..=count).filter(|index| !shards.contains_key(index)).take(10);
    match Vec::from_iter(missing.map(|index| format!("{index}/{count}")))[..] {
        [] => Ok(shards.into_values().map(|(_, report)| report).collect()),
        ref some => {
            Err(format!("{} of {count} are missing: {}", count - shards.len(), some.join(", ")))
        }
    }
}

/// The entry of a device that has these entries in the shards. It has the weakest evidence, and names any other.
fn merged_device(entries: &[&DeviceEntry]) -> DeviceEntry {
    let weakest = entries.iter().max_by_key(|entry| entry.evidence).expect("there is a shard");
    let codes = BTreeSet::from_iter(entries.iter().filter_map(|entry| entry.code.as_deref()));
    let mut code = Vec::from_iter(codes).join("; or ");
    let others = entries.iter().map(|entry| entry.evidence).filter(|&it| it != weakest.evidence);
    for other in BTreeSet::from_iter(others) {
        let count = entries.iter().filter(|entry| entry.evidence == other).count();
        code += &format!("; its evidence is {other} in {count} of {} shards", entries.len());
    }
    DeviceEntry { code: (!code.is_empty()).then_some(code), ..(*weakest).clone() }
}

impl Report {
    /// Merges the shards' reports, each of which comes with its name for error messages. A shard that is missing,
    /// repeated or from another check is an error.
    pub fn merge(shards: Vec<(String, Self)>) -> Result<Self, Error> {
        let shards = complete(shards)
            .map_err(|cause| Error::Input(format!("the shards cannot be merged: {cause}")))?;
        let resumed = shards.iter().map(|shard| shard.resumed).sum::<f64>() / shards.len() as f64;
        let devices = (0..shards[0].devices.len()).map(|index| {
            merged_device(&Vec::from_iter(shards.iter().map(|shard| &shard.devices[index])))
        });
        let (devices, mut shards) = (devices.collect(), shards.into_iter());
        let mut whole = Self { devices, ..shards.next().expect("none is missing") };
        for shard in shards {
            whole.unrecorded.extend(shard.unrecorded.iter().cloned());
            whole.add_results(shard);
        }
        let Some(Sharding { known, undecided, split_results: results, .. }) = whole.sharding.take()
        else {
            return Ok(whole);
        };

        let mut results = joined(results);
        results.iter_mut().for_each(|result| result.is_whole = true);
        let split =
            HashSet::<_>::from_iter(results.iter().map(|result| (&result.builtin, &result.device)));
        whole.outcomes.retain(|each| !split.contains(&(&each.builtin, &each.device)));
        whole.failures.retain(|each| !split.contains(&(&each.builtin, &each.device)));
        let split =
            HashSet::<_>::from_iter(results.iter().map(|result| (&result.test, &result.device)));
        whole.profiles.retain(|each| {
            !each.devices.iter().any(|device| split.contains(&(&each.test, device)))
        });
        let (outcomes, failures, profiles) = conclude(results);
        whole.outcomes.extend(outcomes);
        whole.failures.extend(failures);
        whole.profiles.extend(profiles);

        (whole.shard, whole.resumed) = (CheckShard::WHOLE.to_string(), resumed);
        whole.arrange();
        KnownFailures::of(known).mark(&mut whole, &undecided);
        Ok(whole)
    }
}
