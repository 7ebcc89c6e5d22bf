//! Makes `clforge_math.bc`, with which clang vectorises a loop that calls the library.
//!
//! Clang accepts `declare simd`, but LLVM's vectoriser only heeds an attribute on the call that C cannot write. So the
//! header gives each function the symbol of a wrapper, which is inlined, and whose call has that attribute:
//!
//! ```llvm
//! define float @__clforge_sinf_d(float %x0) alwaysinline {
//!   %y = call float @clforge_sinf(float %x0) "vector-function-abi-variant"="_ZGV_LLVM_N8v_clforge_sinf(_ZGVdN8v_clforge_sinf)"
//! ```
//!
//! LLVM picks a variant by its number of lanes alone. So there is a wrapper for each instruction set, which offers only the
//! variants that such a CPU can call.

use std::collections::BTreeMap;
use std::fmt::Write;

use clforge_catalog::Scalar;
use clforge_catalog::c_math::{Function, Library, Variant};
use clforge_ir::Machine;

use super::signature::{self, list};
use crate::Error;

/// The attributes of a function that only computes its result.
const PURE: &str = "nounwind willreturn memory(none)";

fn spelled(ty: Scalar, lanes: usize) -> String {
    let name = if ty.is_float() { ty.name() } else { "i32" };
    if lanes == 1 { name.into() } else { format!("<{lanes} x {name}>") }
}

/// The variants of a function that take each argument in one fixed register.
fn plain_variants(library: &Library, function: &Function) -> Vec<Variant> {
    let mut variants = library.variants(function);
    variants.retain(|&variant| {
        variant.isa.bits.is_some()
            && function.inputs.iter().all(|&ty| signature::pieces(variant, ty).0 == 1)
    });
    variants
}

pub(super) fn bitcode(library: &Library) -> Result<Vec<u8>, Error> {
    let (mut text, mut kept) = (String::new(), Vec::new());
    let mut letters =
        Vec::from_iter(library.isas.iter().filter_map(|it| it.bits.map(|_| it.letter)));
    letters.dedup();
    for function in Function::all().iter().filter(|it| !library.variants(it).is_empty()) {
        let (scalar, count) = (signature::symbol(function), function.inputs.len());
        let head = |symbol: &str, lanes| {
            let parameters =
                list(&function.inputs, |index, ty| format!("{} %x{index}", spelled(ty, lanes)));
            format!("{} @{symbol}({parameters})", spelled(function.real, lanes))
        };
        let _ = writeln!(text, "declare {} {PURE}", head(&scalar, 1));
        let variants = plain_variants(library, function);
        for variant in &variants {
            let symbol = variant.symbol(&scalar, count);
            let convention = if variant.isa.letter == 'n' { "aarch64_vector_pcs" } else { "" };
            let head = head(&symbol, variant.width.lanes());
            let _ = writeln!(text, "declare {convention} {head} unnamed_addr {PURE}");
            kept.push(symbol);
        }
        for &letter in &letters {
            let offered = variants.iter().filter(|variant| variant.isa.letter <= letter);
            let offered =
                BTreeMap::from_iter(offered.map(|variant| (variant.width.lanes(), variant)));
            let bits = offered.values().filter_map(|variant| variant.isa.bits).max().unwrap_or(0);
            let mappings = offered.iter().map(|(lanes, variant)| {
                format!(
                    "_ZGV_LLVM_N{lanes}{}_{scalar}({})",
                    "v".repeat(count),
                    variant.symbol(&scalar, count)
                )
            });
            let _ = writeln!(
                text,
                "define {} alwaysinline {PURE} \"min-legal-vector-width\"=\"{bits}\" {{
                  %y = call {} {PURE} \"vector-function-abi-variant\"=\"{}\"
                  ret {} %y
                }}",
                head(&format!("__{scalar}_{letter}"), 1),
                head(&scalar, 1),
                Vec::from_iter(mappings).join(","),
                function.real,
            );
        }
    }
    let pointers = Vec::from_iter(kept.iter().map(|symbol| format!("ptr @{symbol}"))).join(", ");
    let array = format!("[{} x ptr] [{pointers}]", kept.len());
    let _ =
        writeln!(text, "@llvm.compiler.used = appending global {array}, section \"llvm.metadata\"");

    let context = clforge_ir::context();
    let module = clforge_ir::parse_text(&context, text.as_bytes())?;
    // With no triple, it suits every spelling of one.
    Machine::new(library.targets()[0])?.adopt(&module);
    clforge_ir::set_triple(&module, "");
    clforge_ir::make_portable(&module);
    clforge_ir::verify(&module)?;
    Ok(clforge_ir::bitcode(&module))
}
