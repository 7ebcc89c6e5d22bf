//! Signatures that no builtin has get the names that clang gives them.

use clforge_catalog::{Catalog, Family, Overload, Spaces, Spelling, Type};
use clforge_toolchain::Clang;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A few types, over and over, so that most of a long name is substitutions.
fn parameters() -> impl Strategy<Value = Vec<Type>> {
    let mut all = Vec::from_iter(
        Catalog::get().in_scope().iter().flat_map(|overload| overload.parameters.clone()),
    );
    all.sort_by_cached_key(Type::to_string);
    all.dedup();
    // Cube images need a header, or an extension that only SPIR has.
    all.retain(|ty| !matches!(ty, Type::Image(shape, _) if shape.name().contains("cube")));
    let some = prop::collection::vec(prop::sample::select(all), 1..30);
    some.prop_flat_map(|some| prop::collection::vec(prop::sample::select(some), 0..60))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(4) })]

    #[test]
    fn names_are_clangs(lists in prop::collection::vec(parameters(), 100)) {
        let overload = |(number, parameters)| Overload { name: format!("f{number}"), family: Family::Math, result: Type::Void, parameters };
        let overloads = Vec::from_iter(lists.into_iter().enumerate().map(overload));
        let source = String::from_iter(overloads.iter().map(|each| format!("__attribute__((overloadable)) void {each} {{}}\n")));
        let source = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}");
        for (triple, spaces) in [("spir64", Spaces::Spir), ("x86_64", Spaces::Named)] {
            let options = format!("--target={triple} -x cl -cl-std=CL3.0 -Xclang -cl-ext=+all -w -S -emit-llvm -o - -");
            let module = Clang::find().unwrap().run(options.split(' '), source.as_bytes()).unwrap().stdout;
            let module = String::from_utf8(module).unwrap();
            for overload in &overloads {
                let symbol = overload.spelled(&Spelling { prefix: String::new(), spaces });
                prop_assert!(module.contains(&format!("@{symbol}(")), "{overload} is not {symbol}");
            }
        }
    }
}
