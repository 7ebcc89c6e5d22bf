//! Keeps NVIDIA's assembler from converting a real number whose low bits are stored.
//!
//! A store may take a register that is wider than its type. If an operation on real numbers wrote that register, `ptxas`
//! 13.0 and driver 580 convert its value to an integer. They store the bits of a copy, and the copy costs no instruction.
//!
//! ```text
//! st.global.b8 [%rd1], %r4;   // becomes
//! { .reg .b32 %bits0; mov.b32 %bits0, %r4; st.global.b8 [%rd1], %bits0; }
//! ```

use std::fmt::Write;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Copies each register that a store truncates. LLVM decides that only as it selects instructions, so this edits the PTX.
pub(super) fn copy_truncated(ptx: &str) -> String {
    static STORE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^\t((?:su)?st\.\S*?\b[bsu](8|16|32)\b.*\],)(.*;)$")
            .expect("the pattern is valid")
    });
    static REGISTER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"%r([sd]?)\d+").expect("the pattern is valid"));
    let rewrite = |store: &Captures| {
        let (mut copies, mut count) = (String::new(), 0);
        let values = REGISTER.replace_all(&store[3], |register: &Captures| {
            let bits = match &register[1] {
                "s" => "16",
                "d" => "64",
                _ => "32",
            };
            if bits == &store[2] {
                return register[0].to_owned();
            }
            let copy = format!("%bits{count}");
            let _ = write!(copies, ".reg .b{bits} {copy}; mov.b{bits} {copy}, {}; ", &register[0]);
            count += 1;
            copy
        });
        if count == 0 {
            store[0].to_owned()
        } else {
            format!("\t{{ {copies}{}{values} }}", &store[1])
        }
    };
    STORE.replace_all(ptx, rewrite).into_owned()
}
