//! Declares the builtins that are missing from clang's own table.
//!
//! OpenCL C reserves none of their names, and declaring them takes time. So they are declared only for a program that has
//! used one without declaring it, which is then compiled again.

use std::sync::LazyLock;

use clforge_catalog::image::Access;
use clforge_catalog::{Catalog, Overload, Type, abi};

/// The name of the header that [`header`] gives.
pub(crate) const HEADER_NAME: &str = "clforge_extensions.h";

/// How the names of the builtins start that [`header`] declares.
const PREFIXES: [&str; 2] = ["intel_sub_group_", "async_work_group_copy_"];

/// The names of the headers that declare what clang's log says is undeclared.
pub(super) fn headers_for(log: &str) -> Vec<&'static str> {
    let lacks = |prefix: &str| log.contains(&format!("undeclared identifier '{prefix}"));
    let headers = [(abi::CR_HEADER, lacks("cr_")), (HEADER_NAME, PREFIXES.into_iter().any(lacks))];
    headers.into_iter().filter_map(|(name, is_needed)| is_needed.then_some(name)).collect()
}

fn declaration(overload: &Overload) -> String {
    let Overload { name, result, parameters, .. } = overload;
    let list = Vec::from_iter(parameters.iter().map(Type::to_string)).join(", ");
    let text = format!("__attribute__((overloadable, convergent)) {result} {name}({list});\n");
    match parameters[0] {
        Type::Image(_, Access::ReadWrite) => {
            format!("#if __OPENCL_C_VERSION__ >= 200\n{text}#endif\n")
        }
        _ => text,
    }
}

/// A header for Intel's sub-group functions and the extended copies.
pub(crate) fn header() -> &'static str {
    static TEXT: LazyLock<String> = LazyLock::new(|| {
        let overloads = Catalog::get().overloads().iter();
        let missing =
            overloads.filter(|it| PREFIXES.iter().any(|prefix| it.name.starts_with(prefix)));
        let declarations = String::from_iter(missing.map(declaration));
        format!(
            "// Intel's sub-group functions and the extended copies, which clang's own table lacks.\n\
             #pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{declarations}"
        )
    });
    &TEXT
}
