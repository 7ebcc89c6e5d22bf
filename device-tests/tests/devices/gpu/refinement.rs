//! nvptx64's division and square root round correctly from every estimate that the PTX ISA allows.
//!
//! A model gives an operand only one estimate. So these tests take the IR of the lowering rule, make the estimate a
//! parameter, and try every significand with each of its estimates on this CPU.

use clforge_catalog::Scalar::Float;
use clforge_catalog::{Primitive, Target, Width};
use clforge_compiler::{Inlining, Source, SpirModule};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;
use regex::Regex;

/// Each work-item takes 1,024 of the floats from 1 to 4, and counts the estimates that it tried and those that misround.
/// It follows [`QUOTIENT`] or [`ROOT`]. Double has enough bits that rounding its quotient or root to float is correct.
const SWEEP: &str = "
    kernel void sweep(global uint2 *out) {
      uint2 counts = 0;
      for (uint i = 0; i < 1024; i++) {
        float x = as_float(as_uint(1.0f) + 1024 * (uint)get_global_id(0) + i);
        double exact = estimated(x);
        for (int step = -3; step <= 3; step++) {
          float estimate = as_float(as_int((float)exact) + step);
          if (fabs(estimate - exact) <= allowed_error(exact))
            counts += (uint2)(1, misrounds(x, estimate));
        }
      }
      out[get_global_id(0)] = counts;
    }";

const QUOTIENT: &str = "
    float refine(float a, float b, float estimate);
    static double estimated(double b) { return 1 / b; }
    static double allowed_error(double exact) { return exact > 0.5 ? 0x1p-24 : 0x1p-25; }
    // Where B M is 1 or -1 modulo 2^25 for an odd significand B, the integer A next to B M / 2^25 makes A / B as near to
    // the midpoint M / 2^25 as a quotient can be.
    static bool misrounds(float b, float estimate) {
      uint significand = (as_uint(b) & 0x7fffff) | 0x800001, inverse = significand;
      for (int pass = 0; pass < 4; pass++)
        inverse *= 2 - significand * inverse;
      uint midpoint = (inverse & 1 << 24 ? inverse : -inverse) & 0x1ffffff;
      float a = ((ulong)significand * midpoint + 1) >> 25;
      return refine(1, b, estimate) != (float)(1.0 / b) || refine(a, b, estimate) != (float)((double)a / b);
    }";

const ROOT: &str = "
    float refine(float x, float estimate);
    static double estimated(double x) { return 1 / sqrt(x); }
    static double allowed_error(double exact) { return exp2(-22.9) * exact; }
    static bool misrounds(float x, float estimate) { return refine(x, estimate) != (float)sqrt((double)x); }";

const OPERANDS: u32 = 1 << 24;

/// The IR of the function `refine`, which is nvptx64's rule for a primitive with the estimate as its last parameter.
fn rule(primitive: Primitive, parameters: &str) -> Result<String, Failed> {
    let (symbol, context) = (primitive.symbol(Width::One), clforge_ir::context());
    let text = format!(
        r#"target triple = "spir64"
           define spir_func float @{symbol}({parameters}) {{ unreachable }}"#
    );
    let module = clforge_ir::parse_text(&context, text.as_bytes())?;
    clforge_lowering::lower(&module, Target::named("nvptx64")?)?;
    let head = format!("@refine({parameters}, float %estimate)");
    let text = module.to_string().replace(&format!("@{symbol}({parameters})"), &head);
    let text = Regex::new(r"call float @llvm\.nvvm\..*")?.replace(&text, "freeze float %estimate");
    Ok(Regex::new(r"declare float @llvm\.nvvm\..*")?.replace(&text, "").into())
}

/// The number of pairs of an operand and an estimate for which `refine` misrounds.
fn misrounded(refine: String, operation: &str) -> Result<u32, Failed> {
    let modules = [
        Source::new("sweep.cl", [operation, SWEEP].concat()).to_spir(&[])?.module,
        Source::from_ir("refine.ll", refine).to_spir(&[])?.module,
    ];
    let (spir, groups) = (SpirModule::link("sweep", &modules)?, OPERANDS as usize / 1024);
    let mut worker = Worker::new(10 * DEFAULT_TIME_LIMIT);
    let program = worker.build(&spir, &LibraryChoice::Own, Device::host()?, Inlining::On)?;
    let launch =
        Launch::new("sweep", NdRange::linear(groups as u64), vec![Argument::Output(8 * groups)]);
    let counts: Vec<[u32; 2]> = bytemuck::pod_collect_to_vec(&worker.run(&program, launch)?[0]);
    let [tried, wrong] = [0, 1].map(|index| counts.iter().map(|each| each[index]).sum());
    assert!(tried >= 2 * OPERANDS, "only {tried} estimates were tried");
    Ok(wrong)
}

pub fn quotients() -> Result<(), Failed> {
    let refine = rule(Primitive::DivInRange(Float), "float %a, float %b")?;
    let without_bias = Regex::new(r"(fadd float %\w+), .*")?.replace(&refine, "$1, 0.0").into();
    assert_eq!(misrounded(refine, QUOTIENT)?, 0);
    // Those are the two significands of all ones, each with the lower estimate.
    assert_eq!(misrounded(without_bias, QUOTIENT)?, 2);
    Ok(())
}

pub fn roots() -> Result<(), Failed> {
    let refine = rule(Primitive::SqrtInRange(Float), "float %x")?;
    let error = Regex::new(r"call float @llvm\.fma\.f32\(.*, float 5\.0+e-01\)")?;
    let one_step = error.replace(&refine, "freeze float 0.0").into();
    assert_eq!(misrounded(refine, ROOT)?, 0);
    // Those are 0x1.f82294p+0 and 0x1.dd26e4p+1, each with the highest estimate.
    assert_eq!(misrounded(one_step, ROOT)?, 2);
    Ok(())
}
