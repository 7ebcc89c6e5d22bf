//! Reads the results of a CPU or GPU benchmark into the form that reports use.

use std::fmt;
use std::path::Path;

use clforge_bench::Timing;
use clforge_check::table;
use clforge_harness::Error;
use serde::{Deserialize, Serialize};

/// The timings of the builtins in one benchmark.
#[derive(Debug, Serialize, Deserialize)]
pub struct Speeds {
    /// The target, or the GPU's name.
    #[serde(alias = "gpu")]
    pub device: String,
    rows: Vec<Row>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Row {
    builtin: String,
    r#type: String,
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
