//! Rebuilds the crate when an embedded source changes.

fn main() {
    println!("cargo::rerun-if-changed=cl");
    println!("cargo::rerun-if-changed=accuracy");
}
