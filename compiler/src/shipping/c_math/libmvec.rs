//! Gives the functions the names of glibc's libmvec, and the scalar names of its libm.
//!
//! The names have no versions, so they satisfy a reference to any. The library only has to define each version that a
//! program may require of it.

use std::fmt::Write;

use clforge_catalog::Scalar;
use clforge_catalog::c_math::{Function, Library, PREFIX, VERSION_FUNCTION, Variant};

use super::signature::{self, UNDERFLOWING, list};

/// Each function of libmvec, with its scalar name.
fn functions(library: &Library) -> impl Iterator<Item = (&'static Function, String)> {
    let named =
        |function| library.names_in_libmvec(function).into_iter().map(move |name| (function, name));
    Function::all().iter().flat_map(named)
}

/// The C of the functions that are compiled with this one of the library's options.
pub(super) fn source(library: &Library, option: Option<&str>) -> String {
    let mut text = String::from("#include \"libm.h\"\n");
    for (function, name) in functions(library) {
        if option.is_none() {
            write_scalar(&mut text, function, &name);
        }
        for variant in
            library.variants_for(function.real).into_iter().filter(|it| it.isa.option == option)
        {
            match function.stores_all() {
                true => write_sincos(&mut text, function, variant),
                false => write_variant(&mut text, function, variant, &name),
            }
        }
    }
    text
}

/// The linker script, which defines the versions and hides the names of `libclforge_math`.
pub(super) fn script(library: &Library) -> String {
    let versions =
        String::from_iter(library.libmvec_versions.iter().map(|it| format!("GLIBC_{it} {{}}; ")));
    let own = format!("global: {VERSION_FUNCTION}; local: {PREFIX}*; _ZGV*_{PREFIX}*;");
    format!("VERSION {{ {versions}CLFORGE {{ {own} }}; }}\n")
}

fn write_scalar(text: &mut String, function: &Function, name: &str) {
    let (ours, real, builtin) =
        (signature::symbol(function), function.real, &function.overload.name);
    let range = match builtin.as_str() {
        "tanpi" => "POLES",
        name if UNDERFLOWING.contains(&name) => "UNDERFLOWS",
        _ => "EXACT_ZEROS",
    };
    let inputs = list(&function.inputs, |index, _| format!("x{index}"));
    let (call, end) = match function.stores_all() {
        true => (format!("{ours}({inputs}, y0, y1); {real} y = *y0"), ""),
        false => (format!("{real} y = {ours}({inputs})"), "return y;"),
    };
    let _ = writeln!(
        text,
        "{};
        {} {{
          struct state state = enter_default_state();
          {call};
          leave_default_state(state);
          if (UNLIKELY(IS_EXTREME({real}, 1, y)))
            report(y, x0, x{}, {range});
          {end}
        }}",
        signature::scalar(function, &ours),
        signature::scalar(function, name),
        function.inputs.len() - 1,
    );
}

/// A variant is a jump to clforge's. A name that the linker defined would lack the mark by which AArch64's dynamic loader
/// knows to preserve the vector registers.
fn write_variant(text: &mut String, function: &Function, variant: Variant, name: &str) {
    let ours = signature::symbol(function);
    let [callee, head] =
        [&ours, name].map(|scalar| signature::of_variant(function, variant, scalar));
    let (symbol, arguments) = (
        variant.symbol(&ours, function.inputs.len()),
        signature::arguments_of_variant(function, variant),
    );
    let _ = writeln!(text, "{callee};\n{head} {{ return {symbol}({arguments}); }}");
}

/// glibc's `sincos` on vectors takes a vector of pointers for each result.
fn write_sincos(text: &mut String, function: &Function, variant: Variant) {
    let (real, lanes) = (function.real, variant.width.lanes());
    let types = [real, Scalar::Long, Scalar::Long];
    let _ = writeln!(
        text,
        "{array};
        void {symbol}({parameters}) {{
          {joined} {real} sines[{lanes}], cosines[{lanes}];
          {ours}_array({lanes}, sines, cosines, ({real} *)&x0);
          for (int i = 0; i < {lanes}; i++) {{ *({real} *)x1[i] = sines[i]; *({real} *)x2[i] = cosines[i]; }}
        }}",
        array = signature::array(function),
        symbol = variant.symbol(&function.name, types.len()),
        parameters = signature::in_pieces(variant, &types),
        joined = signature::joined(variant, &types),
        ours = signature::symbol(function),
    );
}
