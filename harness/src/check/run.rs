//! Runs a check on all its devices: those whose kernels clforge compiles, and platforms with their own builtins.

use clforge_check::{Check, LibraryChoice, OnPlatform, Report};
use clforge_runtime::Device;

use super::compiled;
use crate::error::Error;

/// Runs a check on all cores. `progress` receives the work just completed, and the total. A long check that was
/// interrupted resumes where it stopped.
pub fn run(check: &Check, progress: impl Fn(u64, u64) + Sync) -> Result<Report, Error> {
    let (theirs, platforms): (Vec<_>, Vec<_>) =
        check.platforms.iter().cloned().partition(|name| name.starts_with(Device::PLATFORMS_OWN));
    let ours = Check { platforms, ..check.clone() };
    let has_ours = theirs.is_empty() || !(ours.targets.is_empty() && ours.platforms.is_empty());
    if !has_ours && check.library != LibraryChoice::Own {
        return Err(Error::Input(format!(
            "{} has its own builtins, so it takes no choice of library",
            theirs[0]
        )));
    }
    let theirs =
        theirs.iter().map(|name| OnPlatform::open(name, None)).collect::<Result<Vec<_>, _>>()?;
    let parts = theirs.len() as u64 + u64::from(has_ours);
    let progress = |done, total| progress(done, total * parts);
    let without_library = Check { library: LibraryChoice::Own, ..check.clone() };
    let on_theirs = theirs.iter().map(|platform| Ok(platform.check(&without_library, &progress)?));
    let mut reports =
        has_ours.then(|| compiled::run(&ours, &progress)).into_iter().chain(on_theirs);
    let mut report = reports.next().expect("there is a device of one kind or the other")?;
    reports.try_for_each(|other| other.map(|other| report.join(other)))?;
    Ok(report)
}
