//! Derives the Rust side of the structs in `include/clforge.h`.

use std::{env, error::Error, path::PathBuf};

use bindgen::callbacks::{DeriveInfo, ParseCallbacks};

#[derive(Debug)]
struct PlainData;

impl ParseCallbacks for PlainData {
    fn add_derives(&self, _: &DeriveInfo<'_>) -> Vec<String> {
        vec!["bytemuck::Pod".into(), "bytemuck::Zeroable".into()]
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=include/clforge.h");
    bindgen::builder()
        // libclang knows its own headers. Those of the first clang in PATH may be another version's.
        .detect_include_paths(false)
        .header("include/clforge.h")
        .allowlist_type("clforge_(range|work_item|image|image_level|print_buffer)")
        .allowlist_var("CLFORGE_.*")
        .prepend_enum_name(false)
        .parse_callbacks(Box::new(PlainData))
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("clforge.rs"))?;
    Ok(())
}
