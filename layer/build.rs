//! Keeps the layer loaded, as a driver may call back into it after the ICD loader has closed it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
}
