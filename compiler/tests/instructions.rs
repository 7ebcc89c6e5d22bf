//! Looks at the code that comes out. `device-tests` runs it.

use std::collections::BTreeSet;

use clforge_catalog::{Catalog, Family, Scalar, Target, Type, Width};
use clforge_compiler::{Emit, Inlining, Library, Options, Source, SpirModule, compile};

fn emit(target: &str, library: &Library, inlining: Inlining, emit: Emit, kernel: &str) -> String {
    let source =
        Source::new("test.cl", format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{kernel}"));
    let options = Options { inlining, emit, ..Options::new(Target::named(target).unwrap()) };
    String::from_utf8(
        compile(&source.to_spir(&[]).unwrap().module, library, &options).unwrap().code,
    )
    .unwrap()
}

/// The instructions of the `_cl_` functions that a kernel calls, with blanks made single.
fn builtin_code(target: &str, library: &Library, kernel: &str) -> Vec<String> {
    let assembly = emit(target, library, Inlining::Off, Emit::Assembly, kernel);
    let mut inside = false;
    let lines = assembly.lines().filter(|line| {
        inside = (inside || (line.starts_with("_Z") && line.contains("_cl_")))
            && !line.starts_with(".Lfunc_end");
        inside && line.starts_with('\t') && !line.starts_with("\t.")
    });
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

/// A kernel for a signature such as `int4 convert_int4 float4`.
fn calling(signature: &str) -> String {
    let [result, name, argument] = signature.split(' ').collect::<Vec<_>>()[..] else {
        panic!("{signature}")
    };
    format!("kernel void k(global {result} *y, global {argument} *x) {{ *y = {name}(*x); }}")
}

fn has(code: &[String], instruction: &str) -> bool {
    code.iter().any(|line| {
        line.starts_with(&format!("{instruction} ")) || line.ends_with(&format!(" {instruction}"))
    })
}

#[test]
fn a_conversion_is_the_hardwares_instruction() {
    for (target, signature, instructions) in [
        ("x86-128", "int4 convert_int4_rte float4", &["cvtps2dq"][..]),
        ("x86-128", "int4 convert_int4 float4", &["cvttps2dq"]),
        ("x86-256", "float8 convert_float8 half8", &["vcvtph2ps"]),
        ("x86-256", "half4 convert_half4_rtn float4", &["vcvtps2ph $1,"]),
        ("x86-256", "half4 convert_half4_rtp float4", &["vcvtps2ph $2,"]),
        ("x86-256", "half4 convert_half4_rtz float4", &["vcvtps2ph $3,"]),
        ("x86-256", "int8 convert_int8_rtn float8", &["vroundps $9,", "vcvttps2dq"]),
        ("x86-256", "long convert_long_rtp double", &["vroundsd $10,", "vcvttsd2si"]),
        ("x86-512", "float16 convert_float16_rtp int16", &["vcvtdq2ps {ru-sae},"]),
        ("x86-512", "double8 convert_double8_rtz ulong8", &["vcvtuqq2pd {rz-sae},"]),
        ("x86-512", "float8 convert_float8_rtn double8", &["vcvtpd2ps {rd-sae},"]),
        ("aarch64", "int4 convert_int4_sat_rte float4", &["fcvtns"]),
        ("aarch64", "uint4 convert_uint4_rtp float4", &["fcvtpu"]),
        ("aarch64", "long2 convert_long2_sat_rtn double2", &["fcvtms"]),
        ("aarch64", "ulong2 convert_ulong2_sat double2", &["fcvtzu"]),
        ("aarch64", "int convert_int_sat_rtp float", &["fcvtps"]),
        ("aarch64", "float4 convert_float4 half4", &["fcvtl"]),
        ("aarch64", "half4 convert_half4 float4", &["fcvtn"]),
    ] {
        let code = builtin_code(target, &Library::Own, &calling(signature));
        // Nothing else but the return.
        assert!(
            code.len() == instructions.len() + 1 && instructions.iter().all(|i| has(&code, i)),
            "{target} {signature}: {code:#?}"
        );
        let portable = builtin_code(target, &Library::Portable, &calling(signature));
        assert!(portable.len() > code.len(), "{target} {signature} needs no rule");
    }
}

#[test]
fn loads_stores_and_math_use_lowered_primitives() {
    let store = "kernel void k(global half *out, double4 x) { vstore_half4(x, 0, out); }";
    let fence = "kernel void k(void) { mem_fence(CLK_GLOBAL_MEM_FENCE); }";
    let fma = "kernel void k(global double2 *x) { x[0] = fma(x[0], x[1], x[2]); }";
    for (target, kernel, instructions) in [
        ("x86-256", store, &["vcvtps2ph"][..]),
        ("x86-256", &calling("float8 half_rsqrt float8"), &["vrsqrtps"]),
        ("x86-128", &calling("float4 native_rsqrt float4"), &["rsqrtps"]),
        ("x86-256", fma, &["vfmadd213pd"]),
        ("aarch64", fence, &["dmb"]),
        ("x86-256", &calling("uint popcount uint"), &["popcntl"]),
        ("aarch64", &calling("uint4 clz uint4"), &["clz"]),
        ("aarch64", store, &["fcvtxn", "fcvtn"]),
        ("aarch64", fma, &["fmla"]),
    ] {
        let code = builtin_code(target, &Library::Own, kernel);
        assert!(
            instructions.iter().all(|instruction| has(&code, instruction)),
            "{target} {kernel}: {code:#?}"
        );
        assert!(!code.iter().any(|line| line.contains("div")), "{target} {kernel}: {code:#?}");
    }
}

#[test]
fn eight_bit_pixels_use_lowered_primitives() {
    let kernel = |access: &str, statement: &str| {
        format!(
            "kernel void k({access} image2d_t a, global float4 *p) {{
               int i = get_global_id(0);
               if (get_image_channel_order(a) == CLK_RGBA && get_image_channel_data_type(a) == CLK_UNORM_INT8) {statement};
             }}"
        )
    };
    let write = &kernel("write_only", "write_imagef(a, (int2)(i, 0), p[i])");
    let read = &kernel("read_only", "p[i] = read_imagef(a, (int2)(i, 0))");
    for (target, kernel, instructions) in [
        ("x86-128", write, &["cvtps2dq", "packuswb"][..]),
        ("x86-256", write, &["vcvtps2dq", "vpackuswb"]),
        ("x86-256", read, &["vpmovzxbd", "vcvtdq2ps"]),
        ("aarch64", write, &["fcvtnu"]),
        ("aarch64", read, &["ucvtf", "fmla"]),
    ] {
        let code = emit(target, &Library::Own, Inlining::On, Emit::Assembly, kernel);
        let has_all = instructions.iter().all(|instruction| code.contains(instruction));
        assert!(has_all && !code.contains("divps") && !code.contains("fdiv"), "{target} {code}");
    }
}

/// The types that the vector code of the optimised kernel `k` stores, with or without a mask.
fn stored_types(target: &str, kernel: &str) -> BTreeSet<String> {
    let ir = emit(target, &Library::Own, Inlining::On, Emit::Ir, kernel);
    let is_vector_code = |function: &&str| function.lines().next().unwrap().contains("@k.vectors(");
    let code = ir.split("define ").find(is_vector_code).expect(kernel);
    assert!(
        !code.lines().any(|line| line.contains("call ") && line.contains("@_Z")),
        "a builtin was not inlined:\n{code}"
    );
    let stored = code.lines().filter_map(|line| match line.split_once("@llvm.masked.store") {
        Some((_, call)) => Some(call.split_once('(')?.1),
        None => line.trim().strip_prefix("store "),
    });
    stored.filter_map(|operands| Some(operands.split(" %").next()?.to_owned())).collect()
}

#[test]
fn a_scalar_kernel_is_vectorised_across_work_items() {
    for (target, ty, lanes) in [
        ("x86-128", "float", 8),
        ("x86-256", "float", 16),
        ("x86-256", "double", 8),
        ("x86-512", "double", 16),
        ("aarch64", "double", 4),
    ] {
        for value in ["sin(x[i])", "pow(x[i], y[i])", "x[i] > 0 ? log(x[i]) : exp(x[i])"] {
            let kernel = format!(
                "kernel void k(global {ty} *y, global {ty} *x) {{ int i = get_global_id(0); y[i] = {value}; }}"
            );
            let stored = stored_types(target, &kernel);
            assert!(
                stored.iter().any(|ty| ty.starts_with(&format!("<{lanes} x "))),
                "{target} {value}: {stored:?}"
            );
        }
    }
    let plain = "kernel void k(global int *y, global float *x) { size_t i = get_global_id(0); y[i] = convert_int_sat_rte(sqrt(x[i])); }";
    assert!(stored_types("x86-256", plain).contains("<8 x i32>"));
}

#[test]
fn a_builtin_is_vectorised_under_any_control_flow() {
    for body in [
        "if (i < n) y[i] = sin(x[i]);",
        "if (i >= n) return; float v = x[i]; for (int k = 0; k < n; k++) v = sin(v); y[i] = v;",
        "float v = x[i]; while (v < 9) v += exp(v); y[i] = v;",
    ] {
        let kernel = format!(
            "kernel void k(global float *y, global float *x, int n) {{ int i = get_global_id(0); {body} }}"
        );
        let stored = stored_types("x86-256", &kernel);
        let is_of_results = |ty: &String| ["<16 x float>", "<32 x float>"].contains(&ty.as_str());
        assert!(stored.iter().any(is_of_results), "{body}: {stored:?}");
    }
}

#[test]
fn every_scalar_float_builtin_without_a_pointer_is_vectorised() {
    let mut count = 0;
    for overload in Catalog::get().overloads() {
        let is_math = matches!(overload.family, Family::Math | Family::FastMath | Family::Common);
        if !is_math
            || overload.floating_type() != Some(Scalar::Float.into())
            || overload.widened(Width::Two).is_none()
        {
            continue;
        }
        let types = || overload.parameters.iter().map(Type::to_string).enumerate();
        let kernel = format!(
            "kernel void k(global {} *y{}) {{ size_t i = get_global_id(0); y[i] = {}({}); }}",
            overload.result,
            types().map(|(index, ty)| format!(", global {ty} *x{index}")).collect::<String>(),
            overload.name,
            types().map(|(index, _)| format!("x{index}[i]")).collect::<Vec<_>>().join(", ")
        );
        let stored = stored_types("x86-256", &kernel);
        assert!(
            stored.iter().any(|ty| ty.starts_with("<8 x ") || ty.starts_with("<16 x ")),
            "{overload}: {stored:?}"
        );
        count += 1;
    }
    assert!(count > 90);
}

/// The builtins that a kernel ends up calling, under some build options.
fn called_under(options: &str) -> BTreeSet<String> {
    let kernel = "kernel void k(global float4 *x, global double *y) { x[0] = sin(x[0]) + powr(x[1], x[2]) + pow(x[1], x[2]); *y = exp(*y); }";
    let options: Vec<_> = options.split_whitespace().map(String::from).collect();
    let spir = Source::new("test.cl", kernel).to_spir(&options).unwrap();
    let how = Options {
        inlining: Inlining::Off,
        emit: Emit::Ir,
        ..Options::new(Target::named("x86-256").unwrap())
    };
    let ir = String::from_utf8(compile(&spir.module, &Library::Own, &how).unwrap().code).unwrap();
    assert!(!ir.contains("-fp-math"), "a licence reaches the library under {options:?}");
    let symbols = ir.split('@').filter_map(|rest| rest.split('(').next());
    symbols.filter_map(|symbol| Some(Catalog::get().by_spir_name(symbol)?.name.clone())).collect()
}

#[test]
fn only_the_relaxing_options_select_the_fast_tier() {
    for options in ["-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"] {
        assert_eq!(
            Vec::from_iter(called_under(options)),
            ["exp", "native_powr", "native_sin", "pow"]
        );
    }
    let others = "-cl-denorms-are-zero -cl-mad-enable -cl-no-signed-zeros -cl-finite-math-only \
        -cl-fp32-correctly-rounded-divide-sqrt -cl-single-precision-constant -cl-strict-aliasing \
        -cl-uniform-work-group-size -cl-no-subgroup-ifp -cl-kernel-arg-info -cl-opt-disable";
    assert_eq!(Vec::from_iter(called_under(others)), ["exp", "pow", "powr", "sin"]);
}

#[test]
fn a_kernel_with_two_results_is_vectorised() {
    let kernel = "kernel void k(global float *y, global float *z, global float *x) { size_t i = get_global_id(0); y[i] = exp(x[i]); z[i] = x[i]; }";
    assert!(stored_types("x86-256", kernel).contains("<16 x float>"));
}

#[test]
fn with_inlining_off_the_wrapper_and_its_callee_are_really_called() {
    let ir = emit("x86-128", &Library::Own, Inlining::Off, Emit::Ir, &calling("float8 exp float8"));
    let call = |symbol: &str| {
        ir.lines().find(|line| line.contains("call ") && line.contains(symbol)).unwrap_or_default()
    };
    assert!(call("@_Z3expDv8_f(").contains("(<8 x float> "), "{ir}");
    assert!(call("@_Z7_cl_expDv8_f(").contains("byval(<8 x float>)"), "{ir}");
}

#[test]
fn opt_disable_keeps_a_kernel_scalar() {
    // The first three kernels are for the work-item vectoriser, and the last is for LLVM's SLP vectoriser.
    for body in [
        "y[i] = x[i] + 1;",
        "y[i] = exp(x[i]);",
        "float v = x[i]; while (v < 9) v += v * v; y[i] = v;",
        "float a = x[0], b = x[1], c = x[2], d = x[3]; y[0] = a * a; y[1] = b * b; y[2] = c * c; y[3] = d * d;",
    ] {
        let kernel = format!(
            "kernel void k(global float *y, global float *x) {{ size_t i = get_global_id(0); {body} }}"
        );
        let stores_vectors = |build_options: &[String]| {
            // The option must survive a program binary.
            let spir = Source::new("test.cl", &kernel).to_spir(build_options).unwrap().module;
            let spir = SpirModule::from_bitcode("binary", spir.to_bitcode().unwrap());
            let options =
                Options { emit: Emit::Ir, ..Options::new(Target::named("x86-256").unwrap()) };
            let ir =
                String::from_utf8(compile(&spir, &Library::Own, &options).unwrap().code).unwrap();
            let mut code =
                ir.split("define ").filter(|f| f.lines().next().unwrap().contains(" @k."));
            code.any(|function| function.contains("store <") || function.contains("masked.store"))
        };
        assert!(stores_vectors(&[]), "{body}");
        assert!(
            !stores_vectors(&["-cl-opt-disable".into()]) && !stores_vectors(&["-O0".into()]),
            "{body}"
        );
    }
}
