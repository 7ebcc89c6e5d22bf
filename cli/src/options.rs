//! Options that several commands share.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clforge_catalog::Target;
use clforge_compiler::Inlining;
use clforge_harness::Device;
use clforge_harness::worker::{DEFAULT_TIME_LIMIT, LibraryChoice};
use clforge_launches::{CommandLineLaunch, Selection};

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

/// The command line of this run.
pub fn replay() -> String {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    clforge_check::command_line(&Vec::from_iter(["clforge".into()].into_iter().chain(words)))
}

fn numbers(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first
        .parse()
        .ok()
        .zip(last.parse().ok())
        .filter(|(first, last)| (1..=*last).contains(first));
    range
        .map(|(first, last)| first..=last)
        .ok_or("expected a number from 1 up, or two with a dash, as in 10-20")
}

#[derive(Args)]
pub struct Chosen {
    /// Only the kernel of this name. For a capture, * and ? are wildcards, and the option may be repeated
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
    /// Only these launches of a capture, which are counted from 1
    #[arg(long = "launch", value_name = "N[-M]", value_delimiter = ',', value_parser = numbers)]
    launches: Vec<RangeInclusive<u64>>,
}

impl Chosen {
    pub fn selection(&self) -> Selection {
        Selection { kernels: self.kernels.clone(), launches: self.launches.clone() }
    }
}

const BARE: &str = "For a kernel with no case";

#[derive(Args)]
pub struct Launches {
    #[command(flatten)]
    pub chosen: Chosen,
    /// The kernel's next argument: comma-separated numbers, out:N, zeros:N, random:N[:LOW:HIGH], FILE.npy, local:N,
    /// FILE.png, out:WxH[:ORDER:TYPE], random:WxH[:ORDER:TYPE], or sampler:[normalized,]MODE,FILTER
    #[allow(rustdoc::broken_intra_doc_links, reason = "the brackets are for the help")]
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true, help_heading = BARE)]
    arguments: Vec<String>,
    /// The global size [default: one work-item for each element or pixel of the first output]
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',', help_heading = BARE)]
    global: Vec<u64>,
    /// The size of a work-group [default: the kernel's own, or up to 64]
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',', help_heading = BARE)]
    local: Vec<u64>,
    /// The seed of the random arguments
    #[arg(long, default_value_t = 1, help_heading = BARE)]
    seed: u64,
}

impl Launches {
    /// The launch that the options describe, if they do. Fails if they do not suit the input at `path`.
    pub fn of(&self, path: &Path) -> anyhow::Result<Option<CommandLineLaunch>> {
        let Self { chosen: Chosen { kernels, launches }, arguments, global, local, seed } = self;
        let has_values = !(arguments.is_empty() && global.is_empty() && local.is_empty());
        if path.is_dir() {
            ensure!(
                !has_values,
                "a capture has its own arguments, so it takes no --arg, --global or --local"
            );
            return Ok(None);
        }
        ensure!(
            launches.is_empty() && kernels.len() < 2,
            "only a capture takes --launch, or --kernel more than once"
        );
        Ok((has_values || !kernels.is_empty()).then(|| CommandLineLaunch {
            kernel: kernels.first().cloned(),
            arguments: arguments.clone(),
            global: global.clone(),
            local: local.clone(),
            seed: *seed,
        }))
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
