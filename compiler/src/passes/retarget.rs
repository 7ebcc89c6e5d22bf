//! Removes what is particular to SPIR from a module.
//!
//! LLVM cannot change the type of a value in place, so the module is printed, edited and parsed.

use std::sync::LazyLock;

use clforge_ir::{calls, remove_attribute};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::module::Module;
use regex::bytes::{Captures, Regex};

use crate::Error;

#[derive(Clone, Copy)]
struct Numbering {
    /// The new number of each address space from 0 to 4.
    spaces: [u8; 5],
    /// The old number of the space that an image's descriptor lies in.
    images: u8,
}

const ONE_SPACE: Numbering = Numbering { spaces: [0; 5], images: 1 };
const SPIR: Numbering = Numbering { spaces: [0, 1, 2, 3, 4], images: 1 };
const NVPTX: Numbering = Numbering { spaces: [0, 1, 4, 3, 0], images: 1 };
const NVPTX_MERGED: Numbering = Numbering { spaces: [0, 1, 2, 0, 1], images: 1 };
const AMDGCN: Numbering = Numbering { spaces: [0, 1, 4, 0, 0], images: 2 };

fn renumber<'c>(
    context: &'c Context,
    module: Module<'c>,
    numbering: Numbering,
) -> Result<Module<'c>, Error> {
    let text = substitute(module.print_to_string().to_bytes(), numbering);
    drop(module);
    Ok(clforge_ir::parse_text(context, &text)?)
}

/// Keeps the address spaces, so that the module can still be compiled for a processor.
pub(crate) fn to_plain_types<'c>(
    context: &'c Context,
    module: Module<'c>,
) -> Result<Module<'c>, Error> {
    renumber(context, module, SPIR)
}

/// For a program that has not yet met the library, which has NVPTX's numbers.
pub(crate) fn to_nvptx<'c>(context: &'c Context, module: Module<'c>) -> Result<Module<'c>, Error> {
    renumber(context, module, NVPTX)
}

/// Makes `constant` pointers global: CUDA cannot pass a buffer in its constant space, which is also slow for a table
/// that each thread reads elsewhere. Makes `local` pointers generic: in the shared space, 0 is an address and a cast
/// of it is not null. LLVM finds that space again from where local memory starts.
pub(crate) fn merge_nvptx_spaces<'c>(
    context: &'c Context,
    module: Module<'c>,
) -> Result<Module<'c>, Error> {
    renumber(context, module, NVPTX_MERGED)
}

/// Makes `private` and `local` pointers flat, so that they keep their 64 bits. LLVM finds both spaces again.
pub(crate) fn to_amdgcn<'c>(context: &'c Context, module: Module<'c>) -> Result<Module<'c>, Error> {
    renumber(context, module, AMDGCN)
}

/// For a linked program whose pointers will become integers.
pub(crate) fn to_one_space<'c>(
    context: &'c Context,
    module: Module<'c>,
) -> Result<Module<'c>, Error> {
    renumber(context, module, ONE_SPACE)
}

pub(crate) fn to_cpu<'c>(context: &'c Context, module: Module<'c>) -> Result<Module<'c>, Error> {
    let module = renumber(context, module, ONE_SPACE)?;
    // Clang takes any OpenCL C function for one that might hold a barrier, which stops vectorising.
    for function in module.get_functions() {
        remove_attribute(function, "convergent");
        for (_, call) in calls(function) {
            call.remove_enum_attribute(
                AttributeLoc::Function,
                Attribute::get_named_enum_kind_id("convergent"),
            );
        }
    }
    Ok(module)
}

/// No target has SPIR's calling conventions, and images, samplers and events are pointers. Strings, comments and
/// names are matched first, and stay as they are.
fn substitute(text: &[u8], numbering: Numbering) -> Vec<u8> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let kept = r#""[^"]*"|;[^\n]*|[@%!$][-\w.$]*(?:addrspacecast|spir_func|spir_kernel)"#;
        let changed =
            r#",? addrspace\(\d+\)|addrspacecast |target\("spirv\.[^)]*\)|spir_func |spir_kernel "#;
        Regex::new(&format!("(?-u){kept}|{changed}")).expect("the pattern is valid")
    });
    let new = |old: u8| numbering.spaces.get(usize::from(old)).copied().unwrap_or(0);
    let spelled =
        |old| if new(old) == 0 { String::new() } else { format!(" addrspace({})", new(old)) };
    let replace = |found: &Captures| {
        let (token, rest) = (&found[0], &text[found.get_match().end()..]);
        match token[0] {
            b' ' => spelled(space_at(token)).into(),
            // An `alloca` ends so.
            b',' if new(space_at(&token[1..])) == 0 => Vec::new(),
            b's' => Vec::new(),
            b'a' if cast_spaces(rest).is_none_or(|[from, to]| new(from) == new(to)) => {
                b"bitcast ".into()
            }
            b't' if token.starts_with(b"target(\"spirv.Sampler") => {
                format!("ptr{}", spelled(2)).into()
            }
            b't' if token.starts_with(b"target(\"spirv.Image") => {
                format!("ptr{}", spelled(numbering.images)).into()
            }
            b't' => b"ptr".into(),
            _ => token.into(),
        }
    };
    TOKEN.replace_all(text, replace).into_owned()
}

/// The address space that `text` starts with, as it does after `ptr`.
fn space_at(text: &[u8]) -> u8 {
    match text.strip_prefix(b" addrspace(") {
        Some([digit, b')', ..]) => digit - b'0',
        _ => 0,
    }
}

/// The two address spaces of a cast, from what follows its keyword. Its operand may hold further casts.
fn cast_spaces(text: &[u8]) -> Option<[u8; 2]> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)"[^"]*"|(?:addrspacecast|inttoptr|ptrtoint|ptrtoaddr|bitcast|trunc) \(| to |\bptr\b"#).expect("the pattern is valid")
    });
    let (mut spaces, mut open_casts) = (Vec::new(), 1);
    for part in PART.find_iter(text) {
        match part.as_bytes() {
            [.., b'('] => open_casts += 1,
            b" to " => open_casts -= 1,
            b"ptr" if spaces.is_empty() || open_casts == 0 => {
                spaces.push(space_at(&text[part.end()..]))
            }
            _ => {}
        }
        if let [from, to] = spaces[..] {
            return Some([from, to]);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    fn substitute(text: &str) -> String {
        String::from_utf8(super::substitute(text.as_bytes(), super::ONE_SPACE)).unwrap()
    }

    #[test]
    fn on_nvptx_only_a_cast_within_one_space_goes() {
        for (spir, nvptx) in [
            ("addrspacecast ptr %p to ptr addrspace(4)", "bitcast ptr %p to ptr"),
            (
                "addrspacecast ptr addrspace(3) %p to ptr addrspace(4)",
                "addrspacecast ptr addrspace(3) %p to ptr",
            ),
            (
                "addrspacecast ptr addrspace(4) addrspacecast (ptr addrspace(1) @\" to \" to ptr addrspace(4)) to ptr",
                "bitcast ptr addrspacecast (ptr addrspace(1) @\" to \" to ptr) to ptr",
            ),
            (
                "ptr addrspace(2) %p, target(\"spirv.Sampler\") %s",
                "ptr addrspace(4) %p, ptr addrspace(4) %s",
            ),
        ] {
            assert_eq!(super::substitute(spir.as_bytes(), super::NVPTX), nvptx.as_bytes());
        }
    }

    #[test]
    fn spir_types_and_conventions_go() {
        assert_eq!(
            substitute(
                r#"define spir_kernel void @k(target("spirv.Image", void, 1, 0) %i, ptr addrspace(1) %p)"#
            ),
            "define void @k(ptr %i, ptr %p)"
        );
        assert_eq!(
            substitute("%g = addrspacecast ptr addrspace(3) %p to ptr addrspace(4)"),
            "%g = bitcast ptr %p to ptr"
        );
    }

    #[test]
    fn a_variable_leaves_the_scratch_space() {
        assert_eq!(substitute("%v = alloca i8, align 1, addrspace(5)"), "%v = alloca i8, align 1");
    }

    #[test]
    fn the_programs_own_text_stays() {
        for text in [
            r#"@s = constant [30 x i8] c" addrspace(1) spir_func \22;\00""#,
            "@addrspacecast = global i32 0",
            "%my_spir_func = add i32 %spir_kernel , 1 ; an odd \" quote",
        ] {
            assert_eq!(substitute(text), text);
        }
    }
}
