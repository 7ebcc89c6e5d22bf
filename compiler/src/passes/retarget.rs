//! Removes what is particular to SPIR from a linked module.
//!
//! LLVM cannot change the type of a value in place, so the module is printed, edited and parsed.

use std::sync::LazyLock;

use clforge_ir::{calls, remove_attribute};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::module::Module;
use regex::bytes::{Captures, Regex};

use crate::Error;

pub(crate) fn to_cpu<'c>(context: &'c Context, module: Module<'c>) -> Result<Module<'c>, Error> {
    let text = substitute(module.print_to_string().to_bytes());
    drop(module);
    let module = clforge_ir::parse_text(context, &text)?;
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

/// A CPU has one address space and one calling convention, and its images, samplers and events are
/// pointers. Strings, comments and names are matched first, and stay as they are.
fn substitute(text: &[u8]) -> Vec<u8> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let kept = r#""[^"]*"|;[^\n]*|[@%!$][-\w.$]*(?:addrspacecast|spir_func|spir_kernel)"#;
        let changed =
            r#" addrspace\(\d+\)|addrspacecast |target\("spirv\.[^)]*\)|spir_func |spir_kernel "#;
        Regex::new(&format!("(?-u){kept}|{changed}")).expect("the pattern is valid")
    });
    let replace = |token: &Captures| match token[0][0] {
        b' ' | b's' => Vec::new(),
        b'a' => b"bitcast ".to_vec(),
        b't' => b"ptr".to_vec(),
        _ => token[0].to_vec(),
    };
    TOKEN.replace_all(text, replace).into_owned()
}

#[cfg(test)]
mod tests {
    fn substitute(text: &str) -> String {
        String::from_utf8(super::substitute(text.as_bytes())).unwrap()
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
