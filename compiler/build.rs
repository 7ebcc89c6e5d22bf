//! Derives the Rust side of the structs in `src/trace/control.h`.

use std::{env, error::Error, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/trace/control.h");
    bindgen::builder()
        // libclang knows its own headers. Those of the first clang in PATH may be another version's.
        .detect_include_paths(false)
        .header("src/trace/control.h")
        .prepend_enum_name(false)
        .derive_default(true)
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
