//! The models have conversions of their own, and those are right.

use clforge_catalog::{Catalog, Conversion, Family, Rounding, Scalar, Target};
use clforge_compiler::{Library, Model, Options, Source, compile_for_model};
use clforge_harness::Device;
use clforge_harness::worker::{BuiltProgram, DEFAULT_TIME_LIMIT, Worker};
use clforge_oracle::float::Format;
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{evaluate, model_of, on_bits, with_bug};

/// The builtins that a model calls, other than those that schedule its work-items or operate on integers and bits.
fn borrowed(model: &str) -> Result<Vec<String>, Failed> {
    use Family::{Integer, Relational, SubGroup, Synchronization, WorkItem};
    let spir = Source::new("model.cl", model).to_spir(&["-cl-std=CL3.0".into()])?.module;
    let context = clforge_ir::context();
    let module = clforge_ir::parse_bitcode(&context, &spir.to_bitcode()?)?;
    let called = module.get_functions().map(clforge_ir::name);
    let builtins = called.filter_map(|symbol| Catalog::get().by_spir_name(&symbol));
    let others = builtins.filter(|builtin| {
        !matches!(builtin.family, WorkItem | Synchronization | SubGroup | Integer | Relational)
            && builtin.name != "atomic_work_item_fence"
    });
    Ok(others.map(ToString::to_string).collect())
}

pub fn are_own() -> Result<(), Failed> {
    for target in Target::all().iter().filter(|target| target.capabilities.has_model) {
        assert_eq!(borrowed(&model_of(target.name)?)?, [""; 0], "the model of {target}");
    }
    let own = "REAL_TO_INTEGER(double, To, mode, x)";
    let planted = with_bug(&model_of("genisa")?, own, "convert_##To##_sat_##mode(x)");
    assert!(borrowed(&planted)?.contains(&"convert_int_sat_rtp(double)".into()));
    Ok(())
}

/// Bit patterns of a type that lie on and beside ties, powers of two, and the limits of every other type.
fn hard_inputs(from: Scalar) -> Vec<u64> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut short =
        || random.random::<u64>() >> random.random_range(0..64) << random.random_range(0..64);
    let mut middles = Vec::from_iter((0..3000).map(|_| short()).chain((0..64).map(|n| 1 << n)));
    if from.is_float() {
        // The exponents reach past the subnormal floats and the largest ones.
        let scaled =
            middles.iter().zip((-215..130).cycle()).map(|(&n, e)| n as f64 * 2_f64.powi(e));
        let near_integers = middles.iter().flat_map(|&n| [n as f64, (n % 70_000) as f64 / 2.0]);
        let others = [0.0, 65504.0, 65520.0, f32::MAX.into(), f64::MAX, f64::INFINITY, f64::NAN];
        let reals = Vec::from_iter(scaled.chain(near_integers).chain(others));
        let format = Format::of(from);
        middles = reals.into_iter().flat_map(|x| [x, -x]).map(|x| format.nearest(x)).collect();
    } else {
        middles = middles.into_iter().flat_map(|n| [n, n.wrapping_neg()]).collect();
    }
    let beside = middles.into_iter().flat_map(|n| [n.wrapping_sub(1), n, n.wrapping_add(1)]);
    beside.map(|bits| bits & from.mask()).collect()
}

/// Fails at the first result of a model's conversions that is not the oracle's.
fn judge(model: &str, pairs: &[(Scalar, Scalar)]) -> Result<(), Failed> {
    let conversions = Vec::from_iter(pairs.iter().flat_map(|&(from, to)| {
        Rounding::ALL.map(|rounding| Conversion { from, to, saturate: !to.is_float(), rounding })
    }));
    let expression = |&Conversion { from, to, rounding, .. }: &Conversion| {
        let [old, new] = [from, to].map(|ty| if ty.is_float() { "REAL" } else { "INTEGER" });
        let mode = &rounding.suffix()[1..];
        let call = |x: &str| format!("({to}){old}_TO_{new}({from}, {to}, {mode}, {x})");
        (on_bits(from, to, call), hard_inputs(from))
    };
    let expressions = Vec::from_iter(conversions.iter().map(expression));
    let results = evaluate(model, &expressions)?;
    for ((&conversion, (_, inputs)), results) in conversions.iter().zip(&expressions).zip(results) {
        let is_nan =
            |bits| conversion.to.is_float() && Format::of(conversion.to).value(bits).is_nan();
        for (&input, result) in inputs.iter().zip(results) {
            let right = clforge_oracle::convert(conversion, input).ok_or("no right answer")?;
            if result != right && !(is_nan(result) && is_nan(right)) {
                let wrong = format!("gives {result:#x}, not {right:#x}");
                return Err(format!("{conversion:?} of {input:#x} {wrong}").into());
            }
        }
    }
    Ok(())
}

pub fn agree_with_the_oracle() -> Result<(), Failed> {
    use Scalar::{Char, Double, Float, Half, Int, Long, Short, UChar, UInt, ULong, UShort};
    let between_reals = [(Double, Float), (Double, Half), (Float, Half), (Half, Float)];
    let to_integers = [Char, UChar, Short, UShort, Int, UInt, Long, ULong].map(|to| (Double, to));
    let from_integers =
        [(Int, Float), (UInt, Float), (ULong, Float), (Long, Double), (ULong, Double)];
    let model = model_of("nvptx64")?;
    judge(&model, &[&between_reals[..], &to_integers, &from_integers].concat())?;

    let ties_away = with_bug(&model, "kept % 2 == 1", "true");
    let failure = judge(&ties_away, &[(Int, Float)]).expect_err("ties round away from zero");
    assert!(failure.message().is_some_and(|text| text.contains("Rte } of")), "{failure:?}");
    Ok(())
}

/// A bug in the model's rounding shows in a kernel's cast from double to half, which x86 has no instruction for.
pub fn cast_to_half(target: &'static Target) -> Result<(), Failed> {
    let text = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global half *y, global const double *x) { *y = (half)*x; }";
    let spir = Source::new("cast.cl", text).to_spir(&[])?.module;
    let (device, sound) = (Device::modelled(target)?, model_of(target.name)?);
    let truncating = with_bug(&sound, "? rint(x)", "? trunc(x)");
    let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
    for (model, expected) in [(sound, 0x3c01_u16), (truncating, 0x3c00)] {
        let model = Source::new("model.cl", model).to_spir(&["-cl-std=CL3.0".into()])?.module;
        let options = Options { isa: device.isa, ..Options::new(target) };
        let artifact = compile_for_model(&spir, &Library::Own, &options, &Model::new(&model)?)?;
        let input = Argument::input(1.0009_f64.to_le_bytes().to_vec());
        let (range, arguments) = (NdRange::linear(1), vec![Argument::Output(2), input]);
        let launch = Launch::new("k", range, arguments);
        let outputs = worker.run(&BuiltProgram::new(device, artifact), launch)?;
        assert_eq!(outputs[0][..], expected.to_le_bytes());
    }
    Ok(())
}
