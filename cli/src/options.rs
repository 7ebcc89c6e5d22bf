//! Options that several commands share.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clforge_catalog::Target;
use clforge_compiler::Inlining;
use clforge_harness::Device;
use clforge_harness::worker::{DEFAULT_TIME_LIMIT, LibraryChoice};

pub fn target() -> impl TypedValueParser<Value = &'static Target> {
    PossibleValuesParser::new(Target::all().iter().map(|target| target.name))
        .try_map(|name| Target::named(&name))
}

/// Validates the name of a device, without checking that this machine has it.
pub fn device(name: &str) -> Result<String, String> {
    let is_a_platform =
        [Device::ON_PLATFORM, Device::PLATFORMS_OWN].iter().any(|prefix| name.starts_with(prefix));
    if is_a_platform || Target::named(name).is_ok() {
        return Ok(name.into());
    }
    let targets: Vec<_> = Target::all().iter().map(|target| target.name).collect();
    Err(format!("possible values: {}, spirv64:TEXT, opencl:TEXT", targets.join(", ")))
}

/// Opens the named devices without duplicates, and prints the caveat of each that has one.
pub fn open(names: &[String]) -> anyhow::Result<Vec<Device>> {
    let devices =
        distinct(names).iter().map(|name| Device::named(name)).collect::<Result<Vec<_>, _>>()?;
    for caveat in devices.iter().filter_map(Device::caveat) {
        let _ = writeln!(io::stderr(), "note: {caveat}");
    }
    Ok(devices)
}

pub fn inlining() -> impl TypedValueParser<Value = Inlining> {
    PossibleValuesParser::new(Inlining::ALL.map(Inlining::name)).try_map(|name| {
        Inlining::ALL.into_iter().find(|mode| mode.name() == name).ok_or("no such mode")
    })
}

/// Removes duplicates, and keeps the order of the items.
pub fn distinct<T: PartialEq + Clone>(items: &[T]) -> Vec<T> {
    items
        .iter()
        .enumerate()
        .filter(|&(index, item)| !items[..index].contains(item))
        .map(|(_, item)| item.clone())
        .collect()
}

#[derive(Args)]
pub struct Library {
    /// Use this library in place of the built-in one: bitcode, SPIR-V, or a shared object with C's math functions. Repeat
    /// the option for a library in several files. A folder means the spir.bc in it
    #[arg(long, value_name = "LIB")]
    library: Vec<PathBuf>,
    /// Apply no lowering rules, so that each primitive keeps its portable implementation
    #[arg(long, conflicts_with = "library")]
    no_lowering: bool,
}

impl Library {
    pub fn choice(&self) -> LibraryChoice {
        let file = |path: &PathBuf| if path.is_dir() { path.join("spir.bc") } else { path.clone() };
        match &Vec::from_iter(self.library.iter().map(file))[..] {
            [] if self.no_lowering => LibraryChoice::Portable,
            [] => LibraryChoice::Own,
            [path] => LibraryChoice::File(path.clone()),
            paths => LibraryChoice::Files(distinct(paths)),
        }
    }
}

#[derive(Args)]
pub struct Reproducible {
    /// Compile so that all of clforge's targets give the same bits: no contraction, fast builtins or hardware image
    /// filtering
    #[arg(long)]
    reproducible: bool,
}

impl Reproducible {
    pub fn get(&self) -> bool {
        self.reproducible
    }
}

#[derive(Args)]
pub struct TimeLimit {
    /// Stop a kernel after this long [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl TimeLimit {
    pub fn get(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIME_LIMIT)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0.001 to 1000000")
}
