//! The two ranges of arguments over which a math builtin is timed.

use clforge_check::inputs::Inputs;
use serde::Serialize;

/// docs/performance.md lists the ranges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Range {
    /// Arguments of about the size of 1.
    Narrow,
    /// Nearly all the arguments that a program may meet and whose result is a normal float.
    Wide,
}

impl Range {
    /// The name in tables.
    pub fn name(self) -> &'static str {
        if self == Self::Narrow { "narrow" } else { "wide" }
    }

    /// Draws the arguments of one call of the builtin `name`.
    pub(crate) fn draw(self, inputs: &mut Inputs, name: &str) -> [u64; 3] {
        let narrow @ [_, second, third] = inputs.ordinary(name);
        if self == Self::Narrow {
            return narrow;
        }
        let first = match name {
            "exp" | "expm1" | "sinh" | "cosh" => inputs.uniform(-80.0, 80.0),
            "exp2" => inputs.uniform(-120.0, 120.0),
            "exp10" => inputs.uniform(-35.0, 35.0),
            "tanh" | "tgamma" => inputs.uniform(-30.0, 30.0),
            "erf" | "erfc" => inputs.uniform(-4.0, 9.0),
            "log" | "log2" | "log10" | "log1p" | "rsqrt" | "sqrt" => inputs.decades(-12.0, 12.0),
            "pow" | "powr" | "lgamma" => inputs.decades(-3.0, 3.0),
            "acosh" => inputs.decades(0.0, 12.0),
            "acos" | "acospi" | "asin" | "asinpi" | "atanh" => inputs.signed_decades(-6.0, 0.0),
            "asinh" | "atan" | "atanpi" | "cbrt" => inputs.signed_decades(-12.0, 12.0),
            "atan2" | "atan2pi" | "hypot" => {
                return [(); 3].map(|()| inputs.signed_decades(-6.0, 6.0));
            }
            _ => inputs.uniform(-1e4, 1e4),
        };
        [first, second, third]
    }
}
