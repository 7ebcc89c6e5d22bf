//! Spells the parameters of a math function in C.

use clforge_catalog::Scalar;
use clforge_catalog::c_math::{Function, PREFIX, Variant};

/// The builtins of one argument, and those of libmvec, whose result can be subnormal or zero for moderate arguments.
pub(super) const UNDERFLOWING: [&str; 8] =
    ["atan2", "atan2pi", "erfc", "exp", "exp2", "exp10", "pow", "tgamma"];

/// Joins the text for each item with commas. `each` gets the item's index.
pub(super) fn list<T: Copy>(items: &[T], each: impl Fn(usize, T) -> String) -> String {
    Vec::from_iter(items.iter().enumerate().map(|(index, &item)| each(index, item))).join(", ")
}

/// The symbol of the scalar function.
pub(super) fn symbol(function: &Function) -> String {
    format!("{PREFIX}{}", function.name)
}

/// The parameters of the builtin on so many lanes: `x0` and so on, and `y1` for the pointer that it stores through.
pub(super) fn parameters(function: &Function, lanes: usize) -> String {
    let stored = function.outputs.get(1).map(|ty| format!(", {ty}{lanes} *y1"));
    list(&function.inputs, |index, ty| format!("{ty}{lanes} x{index}"))
        + &stored.unwrap_or_default()
}

/// The names of those parameters.
pub(super) fn arguments(function: &Function) -> String {
    let stored = if function.outputs.len() > 1 { ", y1" } else { "" };
    list(&function.inputs, |index, _| format!("x{index}")) + stored
}

/// The prototype of the scalar function under some name.
pub(super) fn scalar(function: &Function, name: &str) -> String {
    let inputs = list(&function.inputs, |index, ty| format!("{ty} x{index}"));
    let first_stored = usize::from(!function.stores_all());
    let stored = function.outputs.iter().enumerate().skip(first_stored);
    let stored = String::from_iter(stored.map(|(index, ty)| format!(", {ty} *y{index}")));
    let result = if function.stores_all() { "void" } else { function.outputs[0].name() };
    format!("{result} {name}({inputs}{stored})")
}

/// The prototype of the array function.
pub(super) fn array(function: &Function) -> String {
    let outputs = list(&function.outputs, |index, ty| format!("{ty} *y{index}"));
    let inputs = list(&function.inputs, |index, ty| format!("const {ty} *x{index}"));
    format!("void {}_array(size_t n, {outputs}, {inputs})", symbol(function))
}

/// The number of registers in which a variant takes one argument, and the lanes in each.
pub(super) fn pieces(variant: Variant, ty: Scalar) -> (usize, usize) {
    let lanes = variant.width.lanes();
    let most = if ty.is_float() { lanes } else { (variant.isa.integer_bits / ty.bits()) as usize };
    (lanes.div_ceil(most), lanes.min(most))
}

/// The parameters of a variant with fixed vectors. Each argument `x0` comes in the pieces `x0_0` and so on.
pub(super) fn in_pieces(variant: Variant, types: &[Scalar]) -> String {
    list(types, |index, ty| {
        let (count, lanes) = pieces(variant, ty);
        list(&vec![(); count], |piece, ()| format!("{ty}{lanes} x{index}_{piece}"))
    })
}

/// The statements that join those pieces.
pub(super) fn joined(variant: Variant, types: &[Scalar]) -> String {
    let join = |(index, &ty): (usize, &Scalar)| {
        let ((count, lanes), all) = (pieces(variant, ty), variant.width.lanes());
        let parts = list(&vec![(); count], |piece, ()| format!("x{index}_{piece}"));
        format!("{ty}{all} x{index}; COPY(&x{index}, (({ty}{lanes}[]){{{parts}}}), {ty}{all});\n")
    };
    types.iter().enumerate().map(join).collect()
}

/// Clang's type for a scalable vector.
pub(crate) fn scalable(ty: Scalar) -> String {
    format!("__SV{}{}_t", if ty.is_float() { "Float" } else { "Int" }, ty.bits())
}

/// The prototype of a variant, given the name of its scalar function. Each scalable argument is one piece.
pub(super) fn of_variant(function: &Function, variant: Variant, scalar: &str) -> String {
    let (symbol, real) = (variant.symbol(scalar, function.inputs.len()), function.real);
    if variant.isa.bits.is_some() {
        let (lanes, parameters) = (variant.width.lanes(), in_pieces(variant, &function.inputs));
        return format!("VECTOR_CONVENTION {real}{lanes} {symbol}({parameters})");
    }
    let parameters = list(&function.inputs, |index, ty| format!("{} x{index}_0", scalable(ty)));
    format!("{} {symbol}({parameters}, __SVBool_t mask)", scalable(real))
}

/// The names of that prototype's parameters.
pub(super) fn arguments_of_variant(function: &Function, variant: Variant) -> String {
    let each =
        |index, ty| list(&vec![(); pieces(variant, ty).0], |piece, ()| format!("x{index}_{piece}"));
    list(&function.inputs, each) + if variant.isa.bits.is_some() { "" } else { ", mask" }
}
