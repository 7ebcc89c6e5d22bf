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
        // libclang knows its own headers. Those of the first clang in PATH may be another version's.
        .detect_include_paths(false)
        .allowlist_function("mpfr_.*")
        .blocklist_function(".*(_ld|float128|decimal).*")
        .prepend_enum_name(false)
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("mpfr.rs"))?;
    Ok(())
}
