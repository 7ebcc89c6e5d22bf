//! Compiles the loops that call SLEEF, optimised in every profile.

fn main() {
    println!("cargo::rerun-if-changed=c/sleef_loops.c");
    cc::Build::new().file("c/sleef_loops.c").opt_level(3).compile("sleef_loops");
}
