//! Reads the results of a CPU or GPU benchmark into the form that reports use.

use std::fmt;
use std::path::Path;

use clforge_check::table;
use clforge_harness::Error;
use serde::{Deserialize, Serialize};

/// The timings of the builtins, or of the whole kernels, in one benchmark.
#[derive(Debug, Serialize, Deserialize)]
pub struct Speeds {
    /// The target, or the GPU's name.
    #[serde(alias = "gpu")]
    pub device: String,
    rows: Vec<Row>,
}

/// A time in nanoseconds. That of a builtin comes with its worst error.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Timing {
    pub(super) ns: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) worst_ulp: Option<f64>,
}

/// The fields that only the row of a whole kernel has.
#[derive(Debug, Serialize, Deserialize)]
struct OfKernel {
    ns: f64,
    intel: Option<Timing>,
    pocl: Option<Timing>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Row {
    #[serde(alias = "kernel")]
    builtin: String,
    #[serde(alias = "group")]
    r#type: String,
    #[serde(flatten)]
    of_kernel: Option<OfKernel>,
    scalar: Option<Timing>,
    wide: Option<Timing>,
    sleef: Option<Timing>,
    intel_scalar: Option<Timing>,
    intel_wide: Option<Timing>,
    pocl_scalar: Option<Timing>,
    pocl_wide: Option<Timing>,
    streaming: Option<[Timing; 2]>,
    chain: Option<[Timing; 2]>,
}

/// The timing of one kernel of one builtin, with each peer's timing for the same work.
pub(super) struct SpeedComparison<'a> {
    pub(super) builtin: &'a str,
    /// The kernel's type and variant, such as `float, 8 wide`.
    pub(super) kernel: String,
    pub(super) ours: Timing,
    pub(super) peers: Vec<(&'static str, Timing)>,
}

const WHOLE_KERNEL: &str = "kernel";

impl SpeedComparison<'_> {
    /// The command that times it again.
    pub(super) fn replay(&self) -> String {
        let option = self.kernel.ends_with(WHOLE_KERNEL).then_some("--kernels");
        let words = ["clforge", "bench"].into_iter().chain(option).chain([self.builtin]);
        clforge_check::command_line(&Vec::from_iter(words.map(String::from)))
    }
}

impl Speeds {
    /// The name of the benchmark's file in a folder of reports.
    pub const FILE: &str = "bench.json";

    pub(super) fn parse(path: &Path, text: &str, format: &str) -> Result<Self, Error> {
        Ok(clforge_check::format::parse(path, text, (format, 1))?)
    }

    pub(super) fn comparisons(&self) -> impl Iterator<Item = SpeedComparison<'_>> {
        self.rows.iter().flat_map(|row| {
            let on_gpu = |pair: Option<[Timing; 2]>| {
                (pair.map(|[ours, _]| ours), vec![("NVIDIA", pair.map(|[_, theirs]| theirs))])
            };
            let kernels = [
                (
                    "scalar",
                    (
                        row.scalar,
                        vec![
                            ("SLEEF", row.sleef),
                            ("Intel", row.intel_scalar),
                            ("PoCL", row.pocl_scalar),
                        ],
                    ),
                ),
                (
                    "8 wide",
                    (
                        row.wide,
                        vec![
                            ("SLEEF", row.sleef),
                            ("Intel", row.intel_wide),
                            ("PoCL", row.pocl_wide),
                        ],
                    ),
                ),
                (
                    WHOLE_KERNEL,
                    row.of_kernel.as_ref().map_or(
                        (None, Vec::new()),
                        |&OfKernel { ns, intel, pocl }| {
                            (
                                Some(Timing { ns, worst_ulp: None }),
                                vec![("Intel", intel), ("PoCL", pocl)],
                            )
                        },
                    ),
                ),
                ("streaming", on_gpu(row.streaming)),
                ("chain", on_gpu(row.chain)),
            ];
            kernels.into_iter().filter_map(|(kernel, (ours, peers))| {
                let peers =
                    peers.into_iter().filter_map(|(name, timing)| Some((name, timing?))).collect();
                Some(SpeedComparison {
                    builtin: &row.builtin,
                    kernel: format!("{}, {kernel}", row.r#type),
                    ours: ours?,
                    peers,
                })
            })
        })
    }
}

impl fmt::Display for Speeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |SpeedComparison { builtin, kernel, ours, peers }| {
            let peers: Vec<_> =
                peers.iter().map(|(name, timing)| format!("{name} {:.4}", timing.ns)).collect();
            [builtin.to_owned(), kernel, format!("{:.4}", ours.ns), peers.join(", ")]
        };
        f.write_str(&table(
            ["builtin", "kernel", &format!("ns on {}", self.device), "peers"],
            self.comparisons().map(row),
        ))
    }
}
