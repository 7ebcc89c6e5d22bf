//! The wrappers give what clang's own calls give, with inlining off and under stock tools.

use std::collections::HashSet;
use std::fmt::Write;

use clforge_catalog::{
    Catalog, Driver, Family, Mangling, Numeric, Overload, Qualifier, Scalar, Space, Target, Type,
    Width,
};
use clforge_compiler::{Inlining, Source};
use clforge_harness::Device;
use clforge_harness::check::{Check, Outcome, Verdict};
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use clforge_toolchain::Clang;
use libtest_mimic::{Failed, Trial};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{has_turn, on_target};

pub fn trials() -> Vec<Trial> {
    let trials = |target| {
        [on_target("abi::each_type", target, each_type), on_target("abi::crowded", target, crowded)]
    };
    // A Vulkan shader has every call inlined, and so has no calling convention to test.
    let targets =
        Target::all().iter().filter(|target| target.capabilities.driver != Some(Driver::Vulkan));
    targets.filter(|target| has_turn(target, "abi")).flat_map(trials).collect()
}

/// A small set of overloads that has each type as a result, and in each parameter position. The nightly checks run every
/// overload.
fn one_for_each_type() -> Vec<&'static Overload> {
    let class = |ty: Type| match ty {
        // An ABI distinguishes signed from unsigned only for scalars.
        Type::Numeric(ty) if ty.width != Width::One && !ty.scalar.is_float() => {
            ty.with(ty.scalar.signed()).to_string()
        }
        Type::Pointer(pointer) => pointer.space.name().into(),
        Type::Image(..) => "image".into(),
        _ => ty.to_string(),
    };
    let mut overloads: Vec<_> = Catalog::get().overloads().iter().collect();
    // Prefer the exact builtins, which compile quickly, and long signatures, which cover most positions.
    overloads.sort_by_key(|overload| {
        (
            matches!(overload.family, Family::Math | Family::FastMath | Family::Common),
            usize::MAX - overload.parameters.len(),
        )
    });
    let mut seen = HashSet::new();
    overloads.retain(|overload| {
        let places = [&overload.result].into_iter().chain(&overload.parameters).enumerate();
        places.filter(|&(place, &ty)| seen.insert((place, class(ty)))).count() > 0
    });
    overloads
}

fn each_type(target: &'static Target) -> Result<(), Failed> {
    let mut overloads = one_for_each_type();
    let device = Device::open(target)?;
    overloads.retain(|overload| device.lacks(overload).is_none());
    let mut inlining = vec![Inlining::Direct, Inlining::Off, Inlining::Stock];
    inlining.retain(|inlining| inlining.suits(target));
    inlining.retain(|&inlining| inlining != Inlining::Stock || runs_stock_code(device));
    inlining.extend((inlining.len() == 1).then_some(Inlining::On));
    let check = Check {
        patterns: overloads.iter().map(ToString::to_string).collect(),
        targets: vec![target],
        inlining,
        samples: 200.try_into()?,
        ..Check::default()
    };
    let report = clforge_harness::check::run(&check, |_, _| ())?;
    if let Some(failure) = report.failures.first() {
        return Err(failure.into());
    }
    let ran: Vec<_> = report.outcomes.iter().filter(|outcome| outcome.skipped.is_none()).collect();
    let is_beyond_cuda =
        |it: &&Outcome| it.skipped.as_ref().is_some_and(|why| why.contains("CUDA cannot pass"));
    assert!(
        ran.len() + report.outcomes.iter().filter(is_beyond_cuda).count()
            >= check.inlining.len() * overloads.len()
    );
    // A GPU's image unit has its own bits, which are compared with nothing. Nor is a launch that had to become a plain grid.
    let has_uniform_grids =
        target.capabilities.stock_clang.is_some_and(|clang| clang.has_uniform_grids);
    let is_compared = |outcome: &&&Outcome| {
        let has_own_launch = outcome.inlining == Inlining::Stock
            && has_uniform_grids
            && outcome.same_bits == Verdict::NotJudged;
        (target.capabilities.image_unit.is_none() || outcome.family != Family::Image)
            && !has_own_launch
    };
    let apart = ran.iter().filter(is_compared).find(|outcome| outcome.same_bits != Verdict::Pass);
    assert_eq!(apart.map(|outcome| &outcome.builtin), None);
    Ok(())
}

/// Invented signatures that exhaust the argument registers, which no builtin does. The last parameter of each points to
/// where the callee stores the others.
fn crowded_signatures() -> Vec<Overload> {
    let (mut random, all) =
        (ChaCha8Rng::seed_from_u64(1), Vec::from_iter(Numeric::all(&Scalar::ALL)));
    let after_nine = |first: Numeric, last| [vec![first; 9], vec![last]].concat();
    let float = |width| Scalar::Float.by(width);
    let mut lists = vec![after_nine(float(Width::Four), float(Width::Two))];
    lists.extend(all.iter().map(|&last| {
        after_nine(*[float(Width::Four), Scalar::Long.into()].choose(&mut random).unwrap(), last)
    }));
    lists.extend((0..12).map(|_| all.sample(&mut random, 20).copied().collect()));
    let overload = |(index, types): (usize, Vec<Numeric>)| Overload {
        name: format!("crowded{index}"),
        family: Family::Math,
        result: (*types.last().unwrap()).into(),
        parameters: types
            .iter()
            .map(|&ty| ty.into())
            .chain([Space::Global.pointer(Qualifier::Plain, Scalar::Char)])
            .collect(),
    };
    lists.into_iter().enumerate().map(overload).collect()
}

/// The bytes that each value has in a buffer, which is the size of the largest type.
const SLOT: usize = 128;
const HEAD: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#define SLOT(T, p, n) *(global T *)(p + 128 * n)\n";

fn values(overload: &Overload) -> Vec<Numeric> {
    overload.parameters.iter().filter_map(|ty| ty.numeric()).collect()
}

/// Bitcode of functions that clang compiles for the target, with their wrappers. `used` keeps LLVM from changing their signatures.
fn wrapped_library(target: &Target, overloads: &[Overload]) -> Result<Vec<u8>, Failed> {
    let mut text = format!(
        "{HEAD}__attribute__((overloadable)) float _cl_fabs(float x) {{ return __builtin_fabsf(x); }}\n"
    );
    for overload @ Overload { name, result, .. } in overloads {
        let types = values(overload);
        let parameters: String =
            types.iter().enumerate().map(|(n, ty)| format!("{ty} x{n}, ")).collect();
        let stores: String = types
            .iter()
            .enumerate()
            .map(|(n, ty)| format!("SLOT({ty}, out, {n}) = x{n}; "))
            .collect();
        let last = types.len() - 1;
        writeln!(
            text,
            "__attribute__((overloadable, noinline, used)) {result} _cl_{name}({parameters}global char *out) {{ {stores}return x{last}; }}"
        )?;
    }
    let options = format!(
        "--target={} {} -x cl -cl-std=CL3.0 -Xclang -cl-ext=+all -fPIC -O1 -w -emit-llvm -c -o - -",
        target.triple,
        target.clang_options.join(" ")
    );
    let context = clforge_ir::context();
    let library = clforge_ir::parse_bitcode(
        &context,
        &Clang::find()?.run(options.split(' '), text.as_bytes())?.stdout,
    )?;
    // A builtin with a wrapper shows that kernels are to call this library by SPIR's names.
    for overload in overloads.iter().chain(Catalog::get().by_spir_name("_Z4fabsf")) {
        let callee = library
            .get_function(&overload.symbol(Mangling::Target))
            .ok_or("a callee is missing")?;
        clforge_wrapper_gen::add_wrapper(
            &library,
            &overload.symbol(Mangling::Spir),
            overload,
            callee,
        )?;
    }
    let mark = context.metadata_node(&[context.metadata_string(target.name).into()]);
    library.add_global_metadata("clforge.target", &mark)?;
    Ok(clforge_ir::bitcode(&library))
}

fn crowded(target: &'static Target) -> Result<(), Failed> {
    let overloads = crowded_signatures();
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, wrapped_library(target, &overloads)?)?;

    let mut text = String::from(HEAD);
    for overload @ Overload { name, result, .. } in &overloads {
        let types = values(overload);
        let parameters: Vec<_> = overload.parameters.iter().map(Type::to_string).collect();
        let loads: String =
            types.iter().enumerate().map(|(n, ty)| format!("SLOT({ty}, in, {n}), ")).collect();
        writeln!(
            text,
            "__attribute__((overloadable)) {result} {name}({});",
            parameters.join(", ")
        )?;
        writeln!(
            text,
            "kernel void run_{name}(global char *out, global char *in) {{ SLOT({result}, out, {}) = {name}({loads}out); }}",
            types.len()
        )?;
    }
    let spir = Source::new("crowded.cl", text).to_spir(&["-cl-std=CL3.0".into()])?.module;

    let (mut worker, mut random) = (Worker::new(DEFAULT_TIME_LIMIT), ChaCha8Rng::seed_from_u64(2));
    let takes_spir = target.capabilities.stock_clang.is_some_and(|clang| clang.takes_spir)
        && runs_stock_code(Device::open(target)?);
    for inlining in [Inlining::Off].into_iter().chain(takes_spir.then_some(Inlining::Stock)) {
        let program = worker.build(
            &spir,
            &LibraryChoice::File(file.path().into()),
            Device::open(target)?,
            inlining,
        )?;
        for overload in &overloads {
            let types = values(overload);
            // Clearing a bit of each exponent rules out NaNs, whose bits a copy may change.
            let input: Vec<_> =
                (0..SLOT * types.len()).map(|_| random.random::<u8>() & 0xbf).collect();
            let arguments =
                vec![Argument::Output(input.len() + SLOT), Argument::input(input.clone())];
            let launch =
                Launch::new(format!("run_{}", overload.name), NdRange::linear(1), arguments);
            let output = &worker.run(&program, launch)?[0];
            let last = types.len() - 1;
            for (slot, source) in (0..).zip((0..=last).chain([last])) {
                let size = types[source].scalar.size() * types[source].width.lanes();
                let (got, given) =
                    (&output[SLOT * slot..][..size], &input[SLOT * source..][..size]);
                assert_eq!(
                    got,
                    given,
                    "value {slot} of {overload}, with inlining {}",
                    inlining.name()
                );
            }
        }
    }
    Ok(())
}

/// Stock tools generate a target's own instructions, which a device that stands on a narrower target cannot run.
fn runs_stock_code(device: Device) -> bool {
    device.evidence != clforge_catalog::Evidence::AbiOnly
}
