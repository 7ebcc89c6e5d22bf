//! What the benchmarks share: the size of the work, the choice of builtins, and the devices that may be timed.

use std::time::SystemTime;

use clforge_catalog::{Catalog, Driver, Evidence, Family, Overload, Scalar, Type, Width};
use clforge_harness::Error;
use clforge_runtime::Device;
use nix::sys::resource::{UsageWho, getrusage};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

/// The builtins that are timed unless others are named.
const STANDARD: &str = "sin cos tan sinpi asin acos atan atan2 exp exp2 exp10 expm1 log log2 log10 log1p pow \
    cbrt hypot rsqrt sinh cosh tanh asinh acosh atanh erf erfc tgamma fmod";
pub(crate) const ELEMENTS: usize = 1 << 19;
/// How many times the implementations alternate, so that a period in which the machine is slow affects them all.
pub(crate) const ALTERNATIONS: usize = 5;
pub(crate) const REPEATS_PER_ALTERNATION: usize = 3;

/// The speed and the accuracy of one implementation of one builtin.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Timing {
    /// Nanoseconds for each element.
    pub ns: f64,
    /// The largest error, in ULP, among the results that the oracle checked.
    pub worst_ulp: f64,
}

impl Timing {
    pub(crate) const NONE: Self = Self { ns: f64::INFINITY, worst_ulp: 0.0 };

    /// Keeps the shorter time and the larger error.
    pub(crate) fn absorb(&mut self, other: Self) {
        *self = Self { ns: self.ns.min(other.ns), worst_ulp: self.worst_ulp.max(other.worst_ulp) };
    }
}

pub(crate) fn must_be_hardware(device: Device) -> Result<(), Error> {
    if device.evidence == Evidence::Hardware {
        return Ok(());
    }
    Err(Error::Input(format!(
        "{} is {} here, so its speed would mean nothing",
        device.target, device.evidence
    )))
}

/// A bound on peak memory: this process's peak, plus the largest child's peak for each core.
pub(crate) fn peak_megabytes() -> Result<u64, Error> {
    let kibibytes = |who| match getrusage(who) {
        Ok(usage) => Ok(usage.max_rss() as u64),
        Err(error) => Err(Error::Input(format!("cannot measure the memory: {error}"))),
    };
    let cores = rayon::current_num_threads();
    let peak =
        kibibytes(UsageWho::RUSAGE_SELF)? + cores as u64 * kibibytes(UsageWho::RUSAGE_CHILDREN)?;
    Ok((peak * 1024).div_ceil(1_000_000))
}

/// Refuses a GPU, and a CPU that is not this one.
pub(crate) fn must_be_this_cpu(device: Device) -> Result<(), Error> {
    if device.target.capabilities.driver != Some(Driver::Host) {
        return Err(Error::Input(format!("this benchmark is for a CPU, not {}", device.target)));
    }
    must_be_hardware(device)
}

pub(crate) fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms = Vec::from_iter(ratios.map(f64::ln));
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

/// A number that differs from call to call. A program that contains it is in no cache.
pub(crate) fn new_salt() -> u32 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u32
}

/// Keeps the items that have a name that matches one of `patterns`, or all if there are no patterns. The error is the
/// first pattern that matches nothing.
pub(crate) fn matching<T, const N: usize>(
    mut items: Vec<T>,
    patterns: &[String],
    names: impl Fn(&T) -> [&'static str; N],
) -> Result<Vec<T>, &str> {
    let matches = |pattern: &str, item: &T| {
        names(item).iter().any(|name| WildMatch::new(pattern).matches(name))
    };
    if let Some(pattern) =
        patterns.iter().find(|pattern| !items.iter().any(|item| matches(pattern, item)))
    {
        return Err(pattern);
    }
    items.retain(|item| {
        patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, item))
    });
    Ok(items)
}

/// Selects the overloads to time: the scalar ones in float and double whose arguments all have the result's type.
pub(crate) fn select(patterns: &[String]) -> Result<Vec<&'static Overload>, Error> {
    let can_be_timed = |overload: &&Overload| {
        matches!(overload.family, Family::Math | Family::FastMath | Family::CrMath)
            && [Scalar::Float, Scalar::Double]
                .map(|scalar| Type::from(scalar.by(Width::One)))
                .contains(&overload.result)
            && overload.parameters.iter().all(|&ty| ty == overload.result)
    };
    let standard = patterns.is_empty().then(|| STANDARD.split(' ')).into_iter().flatten();
    let mut chosen = Vec::new();
    for pattern in patterns.iter().map(String::as_str).chain(standard) {
        let (matcher, before) = (WildMatch::new(pattern), chosen.len());
        chosen.extend(
            Catalog::get()
                .overloads()
                .iter()
                .filter(can_be_timed)
                .filter(|overload| matcher.matches(&overload.name)),
        );
        if chosen.len() == before {
            return Err(Error::Input(format!(
                "`{pattern}` matches no math builtin whose arguments all have the type of its result"
            )));
        }
    }
    chosen.sort_by_key(|overload| (overload.operand().map(|ty| ty.scalar), &overload.name));
    chosen.dedup();
    Ok(chosen)
}
