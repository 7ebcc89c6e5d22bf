//! Binds the system's MPFR. It is linked dynamically, as its licence asks.

use std::{env, error::Error, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-link-lib=dylib=mpfr");
    println!("cargo::rerun-if-env-changed=CLFORGE_PREFIX");
    let mut builder = bindgen::builder().header_contents("wrapper.h", "#include <mpfr.h>");
    if let Ok(prefix) = env::var("CLFORGE_PREFIX") {
        println!("cargo::rustc-link-search=native={prefix}/lib");
        builder = builder.clang_arg(format!("-I{prefix}/include"));
    }
    builder
        .allowlist_function("mpfr_(init2|clear|set_d|set_str|get_d|get_flt|sub_d|mul_2si|min_prec|nextabove|nextbelow)")
        .allowlist_function("mpfr_(sin|cos|exp|exp2|log|log2|sqrt|pow|fma|dim|regular_p|signbit|get_exp)")
        .allowlist_function("mpfr_(a?(sin|cos|tan)h|(sin|cos|tan)pi|tan|exp10|expm1|log10|log1p|powr|rec_sqrt|nan_p|set_nan|copysign)")
        .prepend_enum_name(false)
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("mpfr.rs"))?;
    Ok(())
}
