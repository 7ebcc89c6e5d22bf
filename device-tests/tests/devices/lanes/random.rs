//! Seeded kernels that have no race and no undefined result, with control flow on which their work-items diverge.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The work-items of a launch.
pub const ITEMS: usize = 288;
/// The words of `out` for each work-item.
pub const OUTPUTS: usize = 10;
/// The words of `in`.
pub const INPUTS: usize = 1024;
/// The words of `few`, which has fewer than there are work-items.
pub const FEW: usize = 37;

/// The variables of a kernel. `u` starts uniform, `id` wraps around in some launches, and `own` counts from 0.
const START: &str = "
  uint id = get_global_id(0), a = in[id & 255], b = id, u = n, side = get_local_size(0);
  int own = get_global_id(0) - get_global_offset(0), near = get_local_id(0);
  float f = own;
  uint4 v = (uint4)(a, b, u, 7);
  global const uint *p = in + own;
";
const END: &str = "
  out[own] = a + 3 * b + 5 * u + 7 * (as_uint(f) + v.x + 3 * v.y + 5 * v.z + 7 * v.w + *p);
";

const UNIFORM: &[&str] = &["n", "5u", "in[n]", "(uint)get_group_id(0)"];
/// The operands of expressions. Many of the addresses are consecutive only until they wrap around or reach a limit.
#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "a", "a", "b", "b", "u", "id", "v.y", "(uint)near", "in[own]", "in[own + (u & 15)]", "in[a & 1023]",
    "in[(uchar)id]", "in[(char)(id + 3) + 128]", "in[(id + 5) & 63]", "in[min(own, 45)]", "in[max(own - 21, 0)]",
    "in[min(id, 100u)]", "in[clamp((int)id, 3, 70)]", "in[300 - own]", "in[3 * own]", "in[(id << 2 & 1023) >> 2]",
    "in[(long)(int)id & 511]", "(uint)((global const uchar *)in)[own + 1]", "(uint)((global const ulong *)in)[own]",
    "(own < 37 ? few[own] : 9u)", "(uint)(f > 0.5f)",
];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "a = #;", "a += #;", "b = #;", "b ^= #;", "b += 3;", "u = u * 3 + @;", "u += #;", "{ uint t = a; a = b; b = t; }",
    "f = sin(f + (# & 255));", "f = 0.5f * f + (# & 7);", "v += vload4(own & 127, in);", "v.zx = v.xy + #;",
    "v.xyz ^= vload3(own, in);", "v = a & 4 ? v.wzyx : v;", "a = as_uint(as_uchar4(a).wxyz + (uchar)b);",
    "if (p < in + 900) p += 3;", "if (b & 3) a += 1000 / (b & 3);", "out[288 + own] += #;",
    "out[2 * 288 + 2 * own] = #;", "vstore4(v, own, out + 4 * 288);", "((global ushort *)(out + 8 * 288))[own] = #;",
    "out[10 * 288 - 1 - own] = #;",
];
/// A statement with barriers, in which each work-item takes a value from another of its group.
const EXCHANGE: &str = "shared[near] = a; barrier(CLK_LOCAL_MEM_FENCE); \
    b += shared[(near + n) % side]; barrier(CLK_LOCAL_MEM_FENCE);";

/// What a statement may do where it stands.
#[derive(Clone, Copy)]
struct Place {
    depth: u32,
    is_in_loop: bool,
    may_return: bool,
    may_wait: bool,
}

struct Writer(ChaCha8Rng);

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices.choose(&mut self.0).unwrap()
    }

    /// Puts an expression for each `#`, and a uniform one for each `@`.
    fn fill(&mut self, pattern: &str) -> String {
        let expand = |character| match character {
            '@' => self.pick(UNIFORM).into(),
            '#' if self.0.random_bool(0.6) => self.pick(LEAVES).into(),
            '#' => {
                let form = self.pick(&[
                    "(# + #)",
                    "(# * 2654435761u >> 7)",
                    "(# ^ #)",
                    "rotate(#, 5u)",
                    "min(#, @)",
                    "(# - @)",
                ]);
                self.fill(form)
            }
            _ => character.to_string(),
        };
        pattern.chars().map(expand).collect()
    }

    fn block(&mut self, place: Place) -> String {
        let count = self.0.random_range(1..4) + if place.depth == 0 { 3 } else { 0 };
        (0..count).map(|_| self.statement(place) + "\n").collect()
    }

    fn statement(&mut self, place: Place) -> String {
        let (is_uniform, depth) = (self.0.random_bool(0.4), place.depth + 1);
        let inner = Place { depth, may_wait: place.may_wait && is_uniform, ..place };
        let subject = self.fill(if is_uniform { "@" } else { "#" });
        let condition = format!("{subject} {}", self.pick(&["& 1", "& 6", "< 40", "% 7 == 2"]));
        match self.0.random_range(if depth > 3 { 5 } else { 0 }..12) {
            0 => format!("if ({condition}) {{ {} }}", self.block(inner)),
            1 => format!(
                "if ({condition}) {{ {} }} else {{ {} }}",
                self.block(inner),
                self.block(inner)
            ),
            2 | 3 => {
                // Work-items that reach a barrier in a loop must leave that loop together.
                let body = self.block(Place { is_in_loop: !inner.may_wait, ..inner });
                format!(
                    "for (uint i{depth} = 0, end = {subject} % 5; i{depth} < end; i{depth}++) {{ a += in[own + i{depth}]; {body} }}"
                )
            }
            4 => {
                let [first, second, rest] =
                    [(); 3].map(|()| self.block(Place { may_wait: false, ..inner }));
                format!(
                    "switch ({subject} & 3) {{ case 0: {{ {first} }} case 1: {{ {second} }} break; default: {{ {rest} }} }}"
                )
            }
            5 if place.is_in_loop => {
                format!("if ({condition}) {};", self.pick(&["break", "continue"]))
            }
            6 if place.may_return && depth > 1 => format!("if ({condition}) {{ {END} return; }}"),
            5..=7 if place.may_wait => EXCHANGE.into(),
            _ => {
                let pattern = self.pick(STATEMENTS);
                self.fill(pattern)
            }
        }
    }
}

/// The kernel `kSEED`. It may have barriers if the seed is a multiple of 3, and otherwise early returns.
pub fn kernel(seed: u64) -> String {
    let may_wait = seed.is_multiple_of(3);
    let place = Place { depth: 0, is_in_loop: false, may_return: !may_wait, may_wait };
    let body = Writer(ChaCha8Rng::seed_from_u64(seed)).block(place);
    format!(
        "#pragma OPENCL FP_CONTRACT OFF
kernel void k{seed}(global uint *out, global const uint *in, global const uint *few, local uint *shared, uint n) {{{START}{body}{END}}}\n"
    )
}
