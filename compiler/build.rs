//! Derives the Rust side of the structs in `src/trace/control.h` and `src/trace/sanitize/shadow.h`.

use std::{env, error::Error, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/trace/control.h");
    println!("cargo::rerun-if-changed=src/trace/sanitize/shadow.h");
    bindgen::builder()
        // libclang knows its own headers. Those of the first clang in PATH may be another version's.
        .detect_include_paths(false)
        .header("src/trace/control.h")
        .header("src/trace/sanitize/shadow.h")
        .prepend_enum_name(false)
        .derive_default(true)
        // Their arrays are too long for `Default` to be derived.
        .no_default("trace_(control|state)")
        .parse_callbacks(Box::new(Plain))
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("control.rs"))?;
    Ok(())
}

#[derive(Debug)]
struct Plain;

impl bindgen::callbacks::ParseCallbacks for Plain {
    fn add_derives(&self, _: &bindgen::callbacks::DeriveInfo<'_>) -> Vec<String> {
        ["bytemuck::Pod", "bytemuck::Zeroable"].map(String::from).into()
    }
}
