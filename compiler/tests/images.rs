//! A constant sampler and a known format fold to the code for that format alone.

use clforge_catalog::Target;
use clforge_compiler::{Emit, Library, Options, Source, compile};

/// The optimised IR of the vectorised loops over work-items. `known` holds the format, unless it is empty.
fn vector_code(target: &str, image: &str, known: &str, sampler: &str, statement: &str) -> String {
    let test = known.split_once(' ').map(|(order, ty)| {
        format!("if (get_image_channel_order(a) != CLK_{order} || get_image_channel_data_type(a) != CLK_{ty}) return;")
    });
    let kernel = format!(
        "#include <clforge_images.h>
         constant sampler_t s = CLK_NORMALIZED_COORDS_TRUE | {sampler};
         kernel void k({image}_t a, global float4 *p) {{ {} p += get_global_id(0); {statement}; }}",
        test.unwrap_or_default()
    );
    let spir = Source::new("test.cl", kernel).to_spir(&["-cl-std=CL3.0".into()]).unwrap().module;
    let options = Options { emit: Emit::Ir, ..Options::new(Target::named(target).unwrap()) };
    let text = String::from_utf8(compile(&spir, &Library::Own, &options).unwrap().code).unwrap();
    let function =
        text.split("\ndefine ").find(|part| part.lines().next().unwrap().contains("@k.vectors("));
    function.unwrap().split("\n}\n").next().unwrap().into()
}

/// The lines of `code` that call functions other than intrinsics.
fn calls(code: &str) -> Vec<&str> {
    let is_call = |line: &&str| line.contains("call ") && line.contains('@');
    code.lines().filter(is_call).filter(|call| !call.contains("@llvm.")).collect()
}

/// Whether `code` accesses its image with neither a call nor a choice among formats.
fn is_for_one_format(code: &str) -> bool {
    calls(code).is_empty() && code.split("\n\n").count() < 40 && !code.contains("switch ")
}

const LINEAR: &str = "CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR";
const READ: &str = "*p = read_imagef(a, s, p->xy)";

#[test]
fn a_read_has_no_code_for_other_formats() {
    let (border, nearest) = (
        "CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR",
        "CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST",
    );
    for target in ["x86-128", "x86-256", "aarch64"] {
        for (image, format, sampler, statement) in [
            ("image2d", "BGRA UNORM_INT8", LINEAR, READ),
            ("image2d", "RGB UNORM_SHORT_565", border, READ),
            ("image2d", "sRGBA UNORM_INT8", nearest, READ),
            ("image2d", "RG FLOAT", border, "*p = clforge_gather4g(a, s, p->xy)"),
            ("image2d", "RGBA FLOAT", LINEAR, "*p = read_imagef(a, s, p->xy, p->z)"),
            ("image3d", "R HALF_FLOAT", border, "*p = read_imagef(a, s, *p)"),
            (
                "image1d_array",
                "RG SIGNED_INT16",
                nearest,
                "*p = as_float4(read_imagei(a, s, p->xy))",
            ),
            // The store between the reads cannot have changed the format.
            (
                "image2d",
                "R FLOAT",
                LINEAR,
                "*p = read_imagef(a, s, p->xy); p[64] = read_imagef(a, s, p[32].xy)",
            ),
        ] {
            let code = vector_code(target, image, format, sampler, statement);
            assert!(is_for_one_format(&code), "{target} {format} {statement}\n{code}");
        }
    }
}

#[test]
fn a_write_has_no_code_for_other_formats() {
    let write = "write_imagef(a, as_int2(p[1].xy), *p)";
    let code = vector_code("x86-256", "write_only image2d", "BGRA UNORM_INT8", LINEAR, write);
    assert!(is_for_one_format(&code), "{code}");
}

#[test]
fn an_unknown_format_is_a_call_for_each_vector_of_pixels() {
    let code = vector_code("x86-256", "image2d", "", LINEAR, READ);
    let calls = calls(&code);
    assert!(!calls.is_empty() && calls.iter().all(|call| call.contains("<8 x i32>")), "{code}");
}
