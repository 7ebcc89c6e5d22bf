//! Seeded kernels that have no race and no undefined result, with control flow on which their work-items diverge.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The work-items of a launch.
pub const ITEMS: usize = 288;
/// The words of `out` for each work-item. The last stands for counters that all work-items share.
pub const OUTPUTS: usize = 19;
/// The words of `in`.
pub const INPUTS: usize = 4096;
/// The words of `few`, which has fewer than there are work-items.
pub const FEW: usize = 37;

/// What all the kernels of a program share.
pub const PRELUDE: &str = "#pragma OPENCL FP_CONTRACT OFF
typedef struct { uint x; ushort y, z; uint w[3]; } Record;
__attribute__((noinline)) uint apart(uint x, uint times, uint *last) {
  for (uint i = 0; i < (times & 3); i++) x = x * 7 + *last;
  if (x & 1) *last ^= x;
  return x;
}
void add_by_exchange(global uint *sum, uint x) {
  uint seen = *(volatile global uint *)sum, expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(sum, expected, expected + x);
  } while (seen != expected);
}
";

/// The variables of a kernel. `u` starts uniform, `id` wraps around in some launches, and `own` counts from 0.
const START: &str = "
  uint id = get_global_id(0), a = in[id & 255], b = id, u = n;
  int column = get_global_id(0) - get_global_offset(0), row = get_global_id(1) - get_global_offset(1), own = OWN;
  float f = own;
  uint4 v = (uint4)(a, b, u, 7);
  global const uint *p = in + own;
  global uint *shared_words = out + 18 * 288, *own_row = out + 10 * 288 + 8 * own;
  uint table[8] = {0};
  Record record = {1, 2, 3, {4, 5, n}};
";
const END: &str = "
  out[own] = a + 3 * b + 5 * u + 7 * (as_uint(f) + v.x + 3 * v.y + 5 * v.z + 7 * v.w + *p) + table[3] + 3 * table[6] +
             record.x + record.z + record.w[1];
";
/// The variables of a kernel that knows its work-group, and what stands for them in one that does not.
const IN_A_GROUP: &str =
    "uint near = get_local_linear_id(), side = get_local_size(0) * get_local_size(1);";
const IN_NO_GROUP: &str = "uint near = column % 24;";

const UNIFORM: &[&str] = &["n", "5u", "in[n]", "(uint)get_global_size(0)"];
/// The operands of expressions. Many of the addresses are consecutive only until they wrap around or reach a limit.
#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "a", "a", "b", "b", "u", "id", "v.y", "(uint)near", "in[own]", "in[own + (u & 15)]", "in[a & 1023]",
    "in[(uchar)id]", "in[(char)(id + 3) + 128]", "in[(id + 5) & 63]", "in[min(own, 45)]", "in[max(own - 21, 0)]",
    "in[min(id, 100u)]", "in[clamp((int)id, 3, 70)]", "in[300 - own]", "in[3 * own]", "in[(id << 2 & 1023) >> 2]",
    "in[(long)(int)id & 511]", "(uint)((global const uchar *)in)[own + 1]", "(uint)((global const ulong *)in)[own]",
    "(own < 37 ? few[own] : 9u)", "(uint)(f > 0.5f)", "in[own % (int)n]", "in[own / (int)n]", "in[own ^ (n & 48)]",
    "in[own == 0 ? own : own - 1]", "in[own > 0 ? own + 6 : own + 7]", "in[own != 21 ? own + 1 : n & 63]",
    "in[own + (column < 19)]", "in[own >> 4]", "in[own * (int)(n & 7)]", "in[2 * own + 1]", "table[u & 7]",
    "table[a & 7]", "(uint)((uchar *)table)[b & 31]", "record.w[a % 3]", "(uint)record.y", "own_row[u & 7]",
    "(uint)((global const ushort *)in)[500 - own]", "((volatile global const uint *)in)[own + 2]", "(uint)row",
];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "a = #;", "a += #;", "b = #;", "b ^= #;", "b += 3;", "u = u * 3 + @;", "u += #;", "{ uint t = a; a = b; b = t; }",
    "f = sin(f + (# & 255));", "f = 0.5f * f + (# & 7);", "v += vload4(own & 127, in);", "v.zx = v.xy + #;",
    "v.xyz ^= vload3(own, in);", "v = a & 4 ? v.wzyx : v;", "a = as_uint(as_uchar4(a).wxyz + (uchar)b);",
    "if (p < in + 900) p += 3;", "if (b & 3) a += 1000 / (b & 3);", "out[288 + own] += #;",
    "out[2 * 288 + 2 * own] = #;", "vstore4(v, own, out + 4 * 288);", "((global ushort *)(out + 8 * 288))[own] = #;",
    "out[10 * 288 - 1 - own] = #;", "a = # / (# >> 20 | 1);", "b = (int)# % (int)(# | 2);",
    "a ^= ((ulong)# << (b & 8)) / (# | 1);",
    // Private memory
    "table[u & 7] += #;", "table[# & 7] = #;", "((uchar *)table)[# & 31] = #;", "vstore3(v.xyz, a & 1, table);",
    "for (int k = 0; k < (int)(n & 7); k++) table[k + 1] ^= table[k] + a;", "a += apart(#, #, &b);",
    "record = ((global const Record *)in)[own];", "record = ((global const Record *)in)[# & 127];",
    "*(global Record *)own_row = record;", "record.w[# % 3] = #;", "{ uint *q = a & 2 ? table : table + 4; q[1] += q[2] + 1; }",
    // Short vectors, and builtins on them
    "v += ((global const uint4 *)in)[# & 255];", "v.xy += convert_uint2(vload2(own, (global const uchar *)in));",
    "vstore3(convert_uchar3(v.xyz), 1, (global uchar *)own_row);", "vstore8((uint8)(v, v.wzyx + a), 0, own_row);",
    "{ uint8 w = vload8(own, in); for (uint k = 0; k < n; k++) w = w * w.s12345670 + k; v ^= w.lo + w.hi; }",
    "{ float c; f = sincos(f + (# & 63), &c) + c; }", "{ int q; f = remquo(f, (float)(# & 15) + 1, &q); a += q; }",
    "v += as_uint4(exp(convert_float4(v & 15) * 8 - 20));",
    // Loops that store to one address, which another access may or may not meet
    "for (int k = 0; k < (int)n % 11; k++) own_row[0] += in[own * 9 + k] * a;",
    "for (int k = 0, end = # & 7; k <= end; k++) own_row[3] += own_row[k] + 1;",
    "for (uint k = 0; k < (n & 7); k++) { own_row[1] += in[k * 288 + own]; own_row[2] ^= own_row[7 - k] + k; }",
    "for (int k = 0; k < (int)n; k++) a = a * 3 + in[own * 11 + k];",
    // Effects whose order does not show
    "atomic_add(shared_words, #);", "atomic_xor(shared_words + 8 + (# & 7), #);", "atomic_max(shared_words + 1, #);",
    "a += atomic_add(own_row + (b & 7), #);", "add_by_exchange(shared_words + 16 + (# & 3), #);",
    "atomic_add(shared_words + 3, atomic_inc(shared_words + 2));", "if (a == 0x12345678) printf(\"%u\", b);",
    // A loop with two entries
    "{ uint k = 0; if (# & 1) goto second$; first$: a += k; second$: b ^= a; if (++k < (n & 3)) goto first$; }",
];
/// Statements that all work-items of a group reach together.
#[rustfmt::skip]
const TOGETHER: &[&str] = &[
    "shared[near] = a; barrier(CLK_LOCAL_MEM_FENCE); b += shared[(near + n) % side]; barrier(CLK_LOCAL_MEM_FENCE);",
    "shared[near] = a; barrier(CLK_LOCAL_MEM_FENCE); b += shared[(near + n) % side]; barrier(CLK_LOCAL_MEM_FENCE);",
    "shared[near] = 1; barrier(CLK_LOCAL_MEM_FENCE); atomic_add(shared + # % side, #); barrier(CLK_LOCAL_MEM_FENCE); \
     a ^= shared[near]; u += shared[0]; barrier(CLK_LOCAL_MEM_FENCE);",
    "{ event_t copy = async_work_group_copy(shared, in + 7, side, 0); wait_group_events(1, &copy); } a += shared[near]; \
     barrier(CLK_LOCAL_MEM_FENCE);",
    "u += work_group_reduce_add(#);", "a += work_group_scan_exclusive_min((int)#);", "b ^= work_group_scan_inclusive_add(#);",
    "f = work_group_reduce_add(f * 0.01f);", "f = work_group_scan_exclusive_add(f * 0.01f);",
    "a += as_uint(work_group_reduce_max(as_float(#)));", "f = work_group_scan_inclusive_max(f - (# & 7));",
    "a += work_group_broadcast(#, n % get_local_size(0), 0);", "u += work_group_any(# % 64 == 0) + work_group_all(# % 64);",
    "a += sub_group_reduce_add(#);", "b += sub_group_scan_inclusive_max(#) + sub_group_broadcast(a, 0);",
];

/// What a statement may do where it stands.
#[derive(Clone, Copy)]
struct Place {
    depth: u32,
    is_in_loop: bool,
    may_return: bool,
    may_wait: bool,
}

struct Writer {
    random: ChaCha8Rng,
    /// The number of patterns that have been filled, which makes their labels differ.
    count: usize,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices.choose(&mut self.random).unwrap()
    }

    /// Puts an expression for each `#`, a uniform one for each `@`, and the same new number for each `$`.
    fn fill(&mut self, pattern: &str) -> String {
        self.count += 1;
        let pattern = pattern.replace('$', &self.count.to_string());
        let expand = |character| match character {
            '@' => self.pick(UNIFORM).into(),
            '#' if self.random.random_bool(0.6) => self.pick(LEAVES).into(),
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
        let count = self.random.random_range(1..4) + if place.depth == 0 { 3 } else { 0 };
        (0..count).map(|_| self.statement(place) + "\n").collect()
    }

    fn statement(&mut self, place: Place) -> String {
        let (is_uniform, depth) = (self.random.random_bool(0.4), place.depth + 1);
        let inner = Place { depth, may_wait: place.may_wait && is_uniform, ..place };
        let subject = self.fill(if is_uniform { "@" } else { "#" });
        let condition = format!("{subject} {}", self.pick(&["& 1", "& 6", "< 40", "% 7 == 2"]));
        match self.random.random_range(if depth > 3 { 5 } else { 0 }..12) {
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
            5..=7 if place.may_wait => {
                let pattern = self.pick(TOGETHER);
                self.fill(pattern)
            }
            _ => {
                let pattern = self.pick(STATEMENTS);
                self.fill(pattern)
            }
        }
    }
}

/// The kernel `kSEED`. By its seed, it has barriers, or knows its work-group, or numbers the work-items by row or by column.
pub fn kernel(seed: u64) -> String {
    let (may_wait, has_group) = (seed.is_multiple_of(4), has_local_memory(seed));
    let place = Place { depth: 0, is_in_loop: false, may_return: !may_wait, may_wait };
    let body = Writer { random: ChaCha8Rng::seed_from_u64(seed), count: 0 }.block(place);
    let own = if seed % 4 == 3 {
        "column * (int)get_global_size(1) + row"
    } else {
        "row * (int)get_global_size(0) + column"
    };
    let (shared, group) = if has_group { ("local", IN_A_GROUP) } else { ("global", IN_NO_GROUP) };
    format!(
        "kernel void k{seed}(global uint *out, global const uint *in, global const uint *few, {shared} uint *shared, uint n) {{{}{group}\n{body}{END}}}\n",
        START.replace("OWN", own)
    )
}

/// Whether the kernel of a seed takes `shared` in local memory.
pub fn has_local_memory(seed: u64) -> bool {
    seed % 4 < 2
}
