//! Declares the library's functions for C, Fortran and Rust, and describes it to pkg-config and CMake.

use std::fmt::Write;

use clforge_catalog::Scalar;
use clforge_catalog::c_math::{Function, LIBRARIES};

use super::signature::{self, list};
use crate::shipping::package::{CMAKE_VERSION, File, fill};

/// The path of each file in the package, and its text.
const TEMPLATES: [(&str, &str); 10] = [
    ("include/clforge_math.h", include_str!("templates/clforge_math.h.in")),
    ("include/clforge_math.f90", include_str!("templates/clforge_math.f90.in")),
    ("lib/pkgconfig/clforge-math.pc", include_str!("templates/math.pc.in")),
    ("lib/pkgconfig/clforge-math-clang.pc", include_str!("templates/clang.pc.in")),
    ("lib/pkgconfig/clforge-libmvec.pc", include_str!("templates/libmvec.pc.in")),
    ("lib/cmake/clforge-math/clforge-math-config.cmake", include_str!("templates/config.cmake.in")),
    ("lib/cmake/clforge-math/clforge-math-config-version.cmake", CMAKE_VERSION),
    ("rust/clforge-math/Cargo.toml", include_str!("templates/Cargo.toml.in")),
    ("rust/clforge-math/build.rs", include_str!("templates/build.rs.in")),
    ("rust/clforge-math/src/lib.rs", include_str!("templates/lib.rs.in")),
];

pub(super) fn files() -> Vec<File> {
    let for_each =
        |declare: fn(&Function) -> String| String::from_iter(Function::all().iter().map(declare));
    let (c, fortran, rust) = (for_each(in_c), for_each(in_fortran), for_each(in_rust));
    let values = [("C", c.as_str()), ("FORTRAN", &fortran), ("RUST", &rust)];
    TEMPLATES.map(|(path, text)| (path.into(), fill(text, &values))).into()
}

/// The number of architectures on which a function has variants.
fn vector_architectures(function: &Function) -> usize {
    LIBRARIES.iter().filter(|library| !library.variants(function).is_empty()).count()
}

fn in_c(function: &Function) -> String {
    let symbol = signature::symbol(function);
    let attributes = match vector_architectures(function) {
        0 if function.outputs.len() > 1 => "CLFORGE_NOTHROW".into(),
        0 => "CLFORGE_CONST".into(),
        1 => format!("CLFORGE_SIMD_ON_X86({symbol})"),
        _ => format!("CLFORGE_SIMD({symbol})"),
    };
    let (scalar, array) = (signature::scalar(function, &symbol), signature::array(function));
    format!("{scalar} {attributes};\n{array} CLFORGE_NOTHROW;\n")
}

fn in_fortran(function: &Function) -> String {
    let symbol = signature::symbol(function);
    let kind = |ty: Scalar| format!("{}(c_{ty})", if ty.is_float() { "real" } else { "integer" });
    let names = |types: &[Scalar], stem: char| list(types, |index, _| format!("{stem}{index}"));
    let declare = |types: &[Scalar], first: usize, what: &dyn Fn(usize) -> String| {
        let line =
            |(index, &ty): (usize, &Scalar)| format!("      {}, {}\n", kind(ty), what(index));
        String::from_iter(types.iter().enumerate().skip(first).map(line))
    };
    let (inputs, outputs) = (&function.inputs[..], &function.outputs[..]);
    let by_value = declare(inputs, 0, &|index| format!("value :: x{index}"));
    let mut text = String::new();
    let mut add = |head: String, arguments: String, body: String| {
        let _ = write!(text, "    {head}({arguments}) bind(c)\n      import\n{body}    end\n");
    };
    let (result, x) = (kind(outputs[0]), names(inputs, 'x'));
    let stored = |first| declare(outputs, first, &|index| format!("intent(out) :: y{index}"));
    if function.stores_all() {
        add(format!("pure subroutine {symbol}"), format!("{x}, y0, y1"), by_value + &stored(0));
    } else if outputs.len() > 1 {
        add(format!("{result} function {symbol}"), format!("{x}, y1"), by_value + &stored(1));
    } else {
        let has_variants = vector_architectures(function) == LIBRARIES.len();
        let directive = format!("      !$omp declare simd({symbol}) notinbranch\n");
        let body = by_value + if has_variants { &directive } else { "" };
        add(format!("pure {result} function {symbol}"), x.clone(), body);
    }
    let arrays = [
        "      integer(c_size_t), value :: n\n".into(),
        declare(outputs, 0, &|index| format!("intent(out) :: y{index}(n)")),
        declare(inputs, 0, &|index| format!("intent(in) :: x{index}(n)")),
    ];
    let arguments = format!("n, {}, {x}", names(outputs, 'y'));
    add(format!("pure subroutine {symbol}_array"), arguments, arrays.concat());
    text
}

fn in_rust(function: &Function) -> String {
    let spelled = |ty: Scalar| format!("{}{}", if ty.is_float() { 'f' } else { 'i' }, ty.bits());
    let slices = |types: &[Scalar], stem: char| {
        list(types, |index, ty| format!("{stem}{index}: {}", spelled(ty)))
    };
    let (name, symbol, real) = (&function.name, signature::symbol(function), function.real);
    let (outputs, inputs) = (slices(&function.outputs, 'y'), slices(&function.inputs, 'x'));
    let mut text = format!("on_slices!({name}, {symbol}_array, [{outputs}], [{inputs}]);\n");
    if function.inputs == [real] && function.outputs == [real] {
        let _ = writeln!(
            text,
            "in_place!({name}_in_place, {name}, {symbol}_array, {});",
            spelled(real)
        );
    }
    text
}
