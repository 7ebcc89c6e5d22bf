//! Holds the catalog to what clang's own `opencl-c.h` declares, and clforge's `clforge_images.h`.

use std::collections::BTreeMap;

use clforge_catalog::{Catalog, Family, Mangling, Primitive, Width};
use clforge_toolchain::Clang;
use serde::Deserialize;

#[derive(Deserialize)]
struct Unit {
    inner: Vec<Declaration>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Declaration {
    kind: String,
    name: Option<String>,
    mangled_name: Option<String>,
    r#type: Option<Spelling>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spelling {
    qual_type: String,
}

fn in_scope(name: &str) -> bool {
    const VENDORS_ENQUEUE_AND_PIPES: &str = "arm_ intel_convert_ intel_sub_group_avc_ intel_sub_group_ime_ \
        intel_sub_group_block_prefetch ndrange_ enqueue_ \
        get_default_queue retain_event release_event create_user_event is_valid_ set_user_event capture_event";
    !Catalog::UNMANGLED.contains(&name)
        && !VENDORS_ENQUEUE_AND_PIPES.split(' ').any(|prefix| name.starts_with(prefix))
}

/// The result type of each symbol that clang declares for `triple`, with `prefix` on every builtin.
fn declared(triple: &str, prefix: &str, version: &str) -> BTreeMap<String, String> {
    let mut declared = BTreeMap::new();
    // The header gives either the generic or the named address spaces, unless it is asked for both.
    let options = "-x cl -cl-no-stdinc -Xclang -cl-ext=+all -include opencl-c.h -fsyntax-only \
        -D__opencl_c_named_address_space_builtins=1 -Xclang -ast-dump=json -";
    let mut arguments = vec![format!("--target={triple}"), format!("-cl-std=CL{version}")];
    arguments.extend(options.split(' ').map(String::from));
    arguments.extend(["char", "long"].map(|ty| format!("-Dcl_intel_subgroups_{ty}=1")));
    arguments.extend(
        ["-include", concat!(env!("CARGO_MANIFEST_DIR"), "/include/clforge_images.h")]
            .map(String::from),
    );
    arguments.extend(
        ["-include", concat!(env!("CARGO_MANIFEST_DIR"), "/include/clforge_cr.h")]
            .map(String::from),
    );
    // Only for SPIR does the header turn these on by itself.
    if !triple.starts_with("spir") {
        let spir = Clang::find().unwrap().run(
            format!("--target=spir64 -x cl -cl-std=CL{version} -Xclang -cl-ext=+all -E -dM -")
                .split(' '),
            b"",
        );
        let macros = String::from_utf8(spir.unwrap().stdout).unwrap();
        let features = macros.lines().filter_map(|line| line.split(' ').nth(1));
        let features = features.filter(|name| {
            ["cl_khr_", "cl_ext_", "__opencl_c_"].iter().any(|p| name.starts_with(p))
        });
        arguments.extend(features.map(|name| format!("-D{name}=1")));
    }
    let json = Clang::find().unwrap().run(&arguments, b"").unwrap().stdout;
    for declaration in serde_json::from_slice::<Unit>(&json).unwrap().inner {
        let Declaration { kind, name: Some(name), mangled_name: Some(symbol), r#type: Some(ty) } =
            declaration
        else {
            continue;
        };
        // Block accesses of local memory are an extension of their own, which is out of scope.
        let is_local_block = name.contains("_block_") && ty.qual_type.contains("__local");
        if kind == "FunctionDecl" && in_scope(&name) && !is_local_block {
            let signature = &symbol[format!("_Z{}{name}", name.len()).len()..];
            let result = match ty.qual_type.split(" (").next().unwrap() {
                "size_t" | "uintptr_t" => "ulong",
                "intptr_t" => "long",
                "cl_mem_fence_flags" | "unsigned int" => "uint",
                "unsigned long" => "ulong",
                result => result,
            };
            // The header declares these writes for an image that is only read, and Intel's specification does not.
            let access =
                if name.starts_with("intel_sub_group_block_write_ui") { "_wo" } else { "_ro" };
            let signature = signature.replace("_ro", access);
            declared.insert(
                format!("_Z{}{prefix}{name}{signature}", prefix.len() + name.len()),
                result.into(),
            );
        }
    }
    declared
}

fn assert_matches_clang(triple: &str, mangling: Mangling) {
    // Clang does not declare the extended copies.
    let overloads =
        Vec::from_iter(Catalog::get().overloads().iter().filter(|it| !it.is_extended_copy()));
    let ours: BTreeMap<_, _> =
        overloads.iter().map(|o| (o.symbol(mangling), o.result.to_string())).collect();
    assert_eq!(ours.len(), overloads.len(), "two overloads share a symbol");
    let clangs = ["1.2", "3.0"]
        .into_iter()
        .flat_map(|version| declared(triple, mangling.prefix(), version))
        .collect::<BTreeMap<_, _>>();
    let lacking: Vec<_> =
        clangs.iter().filter(|(symbol, result)| ours.get(*symbol) != Some(result)).collect();
    let invented: Vec<_> =
        ours.iter().filter(|(symbol, result)| clangs.get(*symbol) != Some(result)).collect();
    assert!(
        lacking.is_empty() && invented.is_empty(),
        "only clang has {lacking:?}\nonly we have {invented:?}"
    );
}

#[test]
fn spir_names_and_results_are_clangs() {
    assert_matches_clang("spir64", Mangling::Spir);
}

#[test]
fn x86_names_and_results_are_clangs() {
    assert_matches_clang("x86_64-unknown-linux-gnu", Mangling::Target);
}

#[test]
fn aarch64_names_and_results_are_clangs() {
    assert_matches_clang("aarch64-unknown-linux-gnu", Mangling::Target);
}

#[test]
fn every_symbol_leads_back_to_its_overload() {
    let catalog = Catalog::get();
    for overload in catalog.overloads() {
        assert_eq!(catalog.by_spir_name(&overload.symbol(Mangling::Spir)), Some(overload));
        assert_eq!(catalog.by_target_name(&overload.symbol(Mangling::Target)), Some(overload));
    }
    for primitive in Primitive::all() {
        assert_eq!(
            Primitive::of_symbol(&primitive.symbol(Width::Three)),
            Some((primitive, Width::Three))
        );
    }
}

#[test]
fn the_scope_has_the_documented_size() {
    let overloads = Catalog::get().in_scope();
    assert_eq!(overloads.len(), 14_454);
    assert!(!overloads.iter().any(|overload| overload.is_own()));
    assert_eq!(Catalog::get().overloads().len(), 14_454 + 47 + 576);
    assert_eq!(overloads.iter().filter(|overload| overload.conversion().is_some()).count(), 6_270);
    assert_eq!(overloads.iter().filter(|overload| overload.memory_access().is_some()).count(), 990);
    assert_eq!(overloads.iter().filter(|overload| overload.family == Family::Math).count(), 1_575);
}

#[test]
fn only_lane_by_lane_scalars_widen() {
    let widened = |symbol| {
        Catalog::get().by_spir_name(symbol).unwrap().widened(Width::Eight).map(|o| o.to_string())
    };
    assert_eq!(widened("_Z4powndi").as_deref(), Some("pown(double8, int8)"));
    assert_eq!(
        widened("_Z19convert_int_sat_rtef").as_deref(),
        Some("convert_int8_sat_rte(float8)")
    );
    for symbol in ["_Z3sinDv2_f", "_Z6lengthf", "_Z5isnanf", "_Z5fractfPf", "_Z13get_global_idj"] {
        assert_eq!(widened(symbol), None, "{symbol}");
    }
}
