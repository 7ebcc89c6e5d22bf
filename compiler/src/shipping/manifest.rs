//! What a library says of itself. docs/formats.md describes it.

use std::collections::{BTreeMap, HashSet};

use clforge_catalog::{Catalog, Family, Mangling, Overload};
use clforge_ir::{Module, is_defined};
use clforge_kernel_lib::{RECORDS, Sources};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Build;

/// The contents of `manifest.json`.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Manifest {
    pub format: String,
    pub version: u32,
    pub clforge: String,
    pub llvm: String,
    pub target: String,
    pub triple: String,
    pub cpu: String,
    pub features: String,
    /// What the program that links the library must define.
    pub hooks: Vec<String>,
    /// The overloads in scope that `spir.bc` defines.
    pub defined: usize,
    /// The overloads in scope.
    pub in_scope: usize,
    pub families: BTreeMap<Family, Coverage>,
    /// The builtins that are not overloaded and are missing.
    pub missing_unmangled: Vec<String>,
    /// The parts of OpenCL C that no library of clforge's has, each with the reason.
    #[serde(default)]
    pub out_of_scope: BTreeMap<String, String>,
    /// The libraries beside `builtins.bc` and `spir.bc`, by the name of the file.
    #[serde(default)]
    pub libraries: BTreeMap<String, Coverage>,
    /// The accuracy of each builtin, by its name and type. It is empty unless the sources were the embedded ones,
    /// which the records describe.
    pub accuracy: BTreeMap<String, BTreeMap<String, Accuracy>>,
}

/// How much a library has, in all or of one family.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    /// The functions that it defines.
    pub defined: usize,
    /// The symbols of the others, by the reason that they are missing.
    pub missing: BTreeMap<String, Vec<String>>,
}

/// The summary of an accuracy record.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Accuracy {
    pub worst_ulp: Option<f64>,
    pub worst_share: Option<f64>,
    pub method: Value,
    pub digest: Option<String>,
}

/// Counts what the linked library defines, not what the plan meant it to.
pub(super) fn of(library: &Module, build: &Build, hooks: Vec<String>) -> Manifest {
    let defines = |symbol: &str| library.get_function(symbol).is_some_and(is_defined);
    let mut families = BTreeMap::<_, Coverage>::new();
    for overload in Catalog::get().in_scope() {
        let (coverage, symbol) =
            (families.entry(overload.family).or_default(), overload.symbol(Mangling::Spir));
        if defines(&symbol) {
            coverage.defined += 1;
        } else {
            let reason = build.target.lacks(overload).unwrap_or("not implemented");
            coverage.missing.entry(reason.into()).or_default().push(symbol);
        }
    }
    let (major, minor, patch) = clforge_ir::llvm_version();
    Manifest {
        format: "clforge-manifest".into(),
        version: 1,
        clforge: env!("CARGO_PKG_VERSION").into(),
        llvm: format!("{major}.{minor}.{patch}"),
        target: build.target.name.into(),
        triple: build.target.triple.into(),
        cpu: build.target.cpu.into(),
        features: build.target.features.into(),
        hooks,
        defined: families.values().map(|coverage| coverage.defined).sum(),
        in_scope: Catalog::get().in_scope().len(),
        families,
        missing_unmangled: Catalog::UNMANGLED
            .into_iter()
            .filter(|symbol| !defines(symbol))
            .map(Into::into)
            .collect(),
        out_of_scope: Catalog::OUT_OF_SCOPE
            .iter()
            .map(|&(what, why)| (what.into(), why.into()))
            .collect(),
        libraries: BTreeMap::new(),
        accuracy: match build.sources {
            Sources::Embedded => accuracy(|overload| defines(&overload.symbol(Mangling::Spir))),
            Sources::Folder(_) => BTreeMap::new(),
        },
    }
}

fn accuracy(
    is_defined: impl Fn(&Overload) -> bool,
) -> BTreeMap<String, BTreeMap<String, Accuracy>> {
    #[derive(Deserialize)]
    struct Records {
        builtin: String,
        types: BTreeMap<String, Value>,
    }
    let overloads = Catalog::get().overloads().iter().filter(|overload| is_defined(overload));
    let defined = HashSet::<_>::from_iter(overloads.filter_map(|overload| {
        Some((overload.name.clone(), overload.floating_type()?.to_string()))
    }));
    let summary = |record: &Value| Accuracy {
        worst_ulp: record["worst_ulp"]["error"].as_f64(),
        worst_share: record["worst_share"]["error"].as_f64(),
        method: record["method"].clone(),
        digest: record["digest"].as_str().map(Into::into),
    };
    let mut all = BTreeMap::<_, BTreeMap<_, _>>::new();
    for file in RECORDS.files() {
        let Records { builtin, types } =
            serde_json::from_slice(file.contents()).expect("the tests read each record");
        for (ty, record) in
            types.into_iter().filter(|(ty, _)| defined.contains(&(builtin.clone(), ty.clone())))
        {
            all.entry(builtin.clone()).or_default().insert(ty, summary(&record));
        }
    }
    all
}
