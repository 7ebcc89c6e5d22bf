//! A model estimates the divisions and square roots that its GPU's code generator would, and no others.

use clforge_catalog::Scalar::{self, Double, Float, Half};
use clforge_catalog::{Catalog, Target};
use clforge_compiler::{Build, Distribution, Inlining, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_oracle::float::Format;
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use regex::Regex;

use self::Operation::{Divide, Root};
use super::estimates::spacing;

#[derive(Clone, Copy, Debug)]
enum Operation {
    Divide,
    Root,
}

/// An operation, its type, and its fast-math flag, or else [`FPMATH`] or [`FPMATH_IN_LIBRARY`].
type Form = (Operation, Scalar, &'static str);

/// The kernel's operation has [`METADATA`], as clang gives it by default.
const FPMATH: &str = "fpmath";
/// The kernel calls a library whose operation has [`METADATA`].
const FPMATH_IN_LIBRARY: &str = "fpmath in the library";
const METADATA: &str = ", !fpmath !{float 3.0}";

/// The forms that a target estimates, each with the largest error in ULP that its instructions allow. A product with a
/// reciprocal has up to twice the reciprocal's error, and its own rounding.
fn estimated(target: &str) -> Result<Vec<(Form, f64)>, Failed> {
    Ok(match target {
        "nvptx64" => vec![((Divide, Float, "afn"), 2.0), ((Root, Float, "afn"), 2.0)],
        "gfx1201" => vec![
            ((Divide, Half, "afn"), 1.52),
            ((Divide, Half, "arcp"), 1.52),
            ((Divide, Float, "afn"), 2.5),
            ((Divide, Float, FPMATH_IN_LIBRARY), 2.5),
            ((Root, Half, "afn"), 0.51),
            ((Root, Float, "afn"), 1.0),
            ((Root, Float, FPMATH_IN_LIBRARY), 1.0),
        ],
        "genisa" => vec![
            ((Divide, Half, "arcp"), 2.5),
            ((Divide, Float, "afn"), 2.5),
            ((Divide, Float, "arcp"), 2.5),
            ((Root, Half, "afn"), 4.0),
            ((Root, Float, "afn"), 4.0),
        ],
        _ => return Err(format!("this test does not list the estimates of {target}").into()),
    })
}

/// The IR of a kernel that applies the form to two lanes of its second and third buffers.
fn kernel(number: usize, (operation, ty, flag): Form) -> String {
    let vector = format!("<2 x {ty}>");
    let (flag, metadata) = if flag == FPMATH { ("", METADATA) } else { (flag, "") };
    let operation = match operation {
        Divide if flag == FPMATH_IN_LIBRARY => {
            format!("call spir_func {vector} @_Z13native_divideDv2_fS_({vector} %a, {vector} %b)")
        }
        Root if flag == FPMATH_IN_LIBRARY => {
            format!("call spir_func {vector} @_Z11native_sqrtDv2_f({vector} %a)")
        }
        Divide => format!("fdiv {flag} {vector} %a, %b"),
        Root => format!("call {flag} {vector} @llvm.sqrt.v2f{}({vector} %a)", ty.bits()),
    };
    format!(
        "define spir_kernel void @k{number}(ptr addrspace(1) %ys, ptr addrspace(1) %as, ptr addrspace(1) %bs)
             !kernel_arg_addr_space !0 !kernel_arg_type !1 !kernel_arg_base_type !1 {{
           %i = call spir_func i64 @_Z13get_global_idj(i32 0)
           %to.y = getelementptr {vector}, ptr addrspace(1) %ys, i64 %i
           %to.a = getelementptr {vector}, ptr addrspace(1) %as, i64 %i
           %to.b = getelementptr {vector}, ptr addrspace(1) %bs, i64 %i
           %a = load {vector}, ptr addrspace(1) %to.a
           %b = load {vector}, ptr addrspace(1) %to.b
           %y = {operation}{metadata}
           store {vector} %y, ptr addrspace(1) %to.y
           ret void
         }}\n"
    )
}

/// The bitcode of a library with the builtins that the kernels call, in which divisions and roots have [`METADATA`].
fn library_with_fpmath(target: &'static Target) -> Result<Vec<u8>, Failed> {
    let names = ["get_global_id(uint)", "native_divide(float2, float2)", "native_sqrt(float2)"];
    let all = Catalog::get().overloads().iter();
    let called = Vec::from_iter(all.filter(|each| names.contains(&&*each.to_string())));
    let (bitcode, context) =
        (Distribution::part(&Build::new(target)?, &called)?, clforge_ir::context());
    let text = clforge_ir::parse_bitcode(&context, &bitcode)?.to_string();
    let operations = Regex::new(r"= (fdiv|.*call .*@llvm\.sqrt\.).*")?;
    let edited = operations.replace_all(&text, format!("$0{METADATA}"));
    Ok(clforge_ir::bitcode(&clforge_ir::parse_text(&context, edited.as_bytes())?))
}

/// Runs each form on a target's model, with its own pairs of operands. Their number must be even.
fn apply(
    target: &'static Target,
    forms: &[(Form, Vec<[f64; 2]>)],
) -> Result<Vec<Vec<f64>>, Failed> {
    let kernels = forms.iter().enumerate().map(|(number, (form, _))| kernel(number, *form));
    let (folder, mut library, mut builtins) = (tempfile::tempdir()?, LibraryChoice::Own, "");
    if forms.iter().any(|((_, _, flag), _)| *flag == FPMATH_IN_LIBRARY) {
        let path = folder.path().join("fpmath.bc");
        std::fs::write(&path, library_with_fpmath(target)?)?;
        library = LibraryChoice::File(path);
        builtins =
            "declare spir_func <2 x float> @_Z13native_divideDv2_fS_(<2 x float>, <2 x float>)
                    declare spir_func <2 x float> @_Z11native_sqrtDv2_f(<2 x float>)";
    }
    let text = format!(
        r#"target triple = "spir64"
           declare spir_func i64 @_Z13get_global_idj(i32)
           {builtins}
           !0 = !{{i32 1, i32 1, i32 1}}
           !1 = !{{!"void*", !"void*", !"void*"}}
           {}"#,
        String::from_iter(kernels)
    );
    let spir = Source::from_ir("division.ll", text).to_spir(&[])?.module;
    let mut worker = Worker::new(10 * DEFAULT_TIME_LIMIT);
    let program = worker.build(&spir, &library, Device::modelled(target)?, Inlining::On)?;
    let run = |(number, ((_, ty, _), pairs)): (usize, &(Form, Vec<[f64; 2]>))| {
        let (format, size) = (Format::of(*ty), ty.size());
        let input = |side: usize| {
            let bytes = |pair: &[f64; 2]| format.nearest(pair[side]).to_le_bytes();
            let all = pairs.iter().flat_map(|pair| bytes(pair).into_iter().take(size));
            Argument::input(all.collect::<Vec<_>>())
        };
        let launch = Launch::new(
            format!("k{number}"),
            NdRange::linear(pairs.len() as u64 / 2),
            vec![Argument::Output(size * pairs.len()), input(0), input(1)],
        );
        let bits = |bytes: &[u8]| bytes.iter().rfold(0, |all, &byte| all << 8 | u64::from(byte));
        let outputs = worker.run(&program, launch)?;
        Ok(outputs[0].chunks(size).map(|bytes| format.value(bits(bytes))).collect())
    };
    forms.iter().enumerate().map(run).collect()
}

fn rounded(ty: Scalar, x: f64) -> f64 {
    Format::of(ty).value(Format::of(ty).nearest(x))
}

/// A relaxed form misrounds some results, and stays within its bound. A form with no flag misrounds none.
pub fn reach_bounds(target: &'static Target) -> Result<(), Failed> {
    let mut bounds = estimated(target.name)?;
    for (ty, flag) in [(Half, ""), (Float, ""), (Float, FPMATH), (Double, "")] {
        bounds.extend([Divide, Root].map(|operation| ((operation, ty, flag), 0.5)));
    }
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let forms = Vec::from_iter(bounds.iter().map(|&(form, _)| {
        let pair = |_| [(); 2].map(|()| rounded(form.1, random.random_range(0.1..9.0)));
        (form, Vec::from_iter((0..4000).map(pair)))
    }));
    let results = apply(target, &forms)?;
    for (((form, bound), (_, pairs)), results) in bounds.into_iter().zip(&forms).zip(results) {
        let ((operation, ty, _), mut misrounded) = (form, 0);
        for (&[a, b], y) in pairs.iter().zip(results) {
            let exact = if matches!(operation, Divide) { a / b } else { a.sqrt() };
            let error = (y - exact).abs() / spacing(ty, exact);
            assert!(error <= bound, "{form:?} of {a:e} and {b:e} is off by {error} ULP");
            misrounded += usize::from(y != rounded(ty, exact));
        }
        assert_eq!(misrounded > 0, bound > 0.5, "{form:?} misrounds {misrounded} results");
    }
    Ok(())
}

/// A quotient of halves that is a tie shows the error of any estimate of a float. Only a subnormal quotient can be one.
pub fn ties_of_halves(target: &'static Target) -> Result<(), Failed> {
    let odd = |end| (1..end).step_by(2).map(f64::from);
    let pair = |tie: f64, divisor: f64| [tie * divisor * (-24_f64).exp2(), 2.0 * divisor];
    let pairs = Vec::from_iter(odd(40).flat_map(|tie| odd(40).map(move |each| pair(tie, each))));
    let right = Vec::from_iter(pairs.iter().map(|[a, b]| rounded(Half, a / b)));
    let forms = ["", "afn"].map(|flag| ((Divide, Half, flag), pairs.clone()));
    let results = apply(target, &forms)?;
    assert!(results[0] == right, "a division with no flag misrounds a tie");
    assert!(results[1] != right, "a division with `afn` rounds every tie correctly");
    Ok(())
}

/// An estimate of a reciprocal is lost where that underflows or overflows, unless the divisor is scaled first.
pub fn extreme_divisors(target: &'static Target) -> Result<(), Failed> {
    let (huge, tiny) = (1.5 * 127_f64.exp2(), f64::from_bits(3));
    let cases = match target.name {
        "nvptx64" => vec![(Float, "afn", huge, true)],
        "gfx1201" => vec![
            (Float, "afn", huge, true),
            (Float, FPMATH_IN_LIBRARY, huge, false),
            (Double, "afn", tiny, true),
            (Double, "afn", 3.0, false),
        ],
        _ => vec![(Float, "arcp", 3e-45, true), (Float, "afn", 3e-45, false)],
    };
    let forms = cases.iter().map(|&(ty, flag, x, _)| ((Divide, ty, flag), vec![[x, x]; 2]));
    for (case, results) in cases.iter().zip(apply(target, &Vec::from_iter(forms))?) {
        let is_near_one = (results[0] - 1.0).abs() < 1e-6;
        assert_eq!(!is_near_one, case.3, "x / x is {} for {case:?}", results[0]);
    }
    Ok(())
}
