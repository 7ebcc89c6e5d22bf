//! For any signature on any CPU, a wrapper hands each value to clang's function and back.

use clforge_catalog::{Family, Mangling, Numeric, Overload, Scalar, Target};
use clforge_ir::{Machine, context, parse_bitcode, verify};
use clforge_toolchain::Clang;
use clforge_wrapper_gen::add_wrapper;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The types of the parameters, and the place of the one that is returned.
fn signature() -> impl Strategy<Value = (Vec<Numeric>, usize)> {
    let types = prop::collection::vec(
        prop::sample::select(Vec::from_iter(Numeric::all(&Scalar::ALL))),
        1..14,
    );
    types.prop_flat_map(|types| (Just(types.clone()), 0..types.len()))
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 50, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2) })]

    /// LLVM's optimiser is the judge: with all inlined, what the wrapper returns must be made of that one parameter.
    #[test]
    fn a_value_comes_back_from_its_own_place(signatures in prop::collection::vec(signature(), 40)) {
        let (mut source, mut overloads) = ("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".to_owned(), Vec::new());
        for (number, (types, place)) in signatures.iter().enumerate() {
            let declared = Vec::from_iter(types.iter().enumerate().map(|(index, ty)| format!("{ty} x{index}")));
            let (result, declared) = (types[*place], declared.join(", "));
            source += &format!("__attribute__((overloadable)) {result} _cl_f{number}({declared}) {{ return x{place}; }}\n");
            let parameters = types.iter().map(|&ty| ty.into()).collect();
            overloads.push(Overload { name: format!("f{number}"), family: Family::Math, result: result.into(), parameters });
        }
        for target in Target::all().iter().filter(|target| !target.is_gpu()) {
            let options = format!("--target={} -x cl -Xclang -cl-ext=+all -O1 -w -c -emit-llvm -o - -", target.triple);
            let options = options.split(' ').chain(target.clang_options.iter().copied());
            let bitcode = Clang::find().unwrap().run(options, source.as_bytes()).unwrap().stdout;
            let (context, machine) = (context(), Machine::new(target).unwrap());
            let module = parse_bitcode(&context, &bitcode).unwrap();
            for overload in &overloads {
                let callee = module.get_function(&overload.symbol(Mangling::Target)).unwrap();
                add_wrapper(&module, &overload.symbol(Mangling::Spir), overload, callee).unwrap();
            }
            verify(&module).unwrap();
            machine.claim_functions(&module);
            machine.run(&module, "default<O2>").unwrap();
            for (overload, &(_, place)) in overloads.iter().zip(&signatures) {
                let wrapper = module.get_function(&overload.symbol(Mangling::Spir)).unwrap();
                let used = clforge_ir::parameters(wrapper).into_iter().enumerate().filter(|(_, each)| each.is_used());
                let calls = clforge_ir::calls(wrapper);
                let found = (Vec::from_iter(used.map(|(index, _)| index)), calls.len());
                prop_assert_eq!(found, (vec![place], 0), "{} on {}: {}", overload, target, clforge_ir::value_of(wrapper));
            }
        }
    }
}
