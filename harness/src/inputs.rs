//! Seeded inputs: special values, thresholds, random bits and ordinary values.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG10_2, SQRT_2};
use std::ops::RangeInclusive;

use clforge_catalog::Scalar;
use clforge_oracle::float::Format;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The arguments of one call. Those past a builtin's arity are ignored.
pub(crate) type Call = [u64; 3];

/// Lanes come in blocks that every width divides, so that whole vectors share a block's character.
const BLOCK: usize = 48;

/// A stream of values of one type, as bits.
pub(crate) struct Inputs {
    random: ChaCha8Rng,
    scalar: Scalar,
    edges: Vec<u64>,
}

impl Inputs {
    /// The stream depends on nothing but the arguments, so a check of one builtin replays its part of
    /// a larger one.
    pub(crate) fn new(seed: u64, subject: &str, round: u64, scalar: Scalar) -> Self {
        let key = blake3::hash(format!("{seed} {subject} {round}").as_bytes());
        Self { random: ChaCha8Rng::from_seed(key.into()), scalar, edges: edges(scalar) }
    }

    /// The type's special values and limits, with both signs.
    pub(crate) fn edges(&self) -> &[u64] {
        &self.edges
    }

    fn format(&self) -> Format {
        Format::of(self.scalar)
    }

    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit as u64) as usize
    }

    fn whole(&mut self, range: RangeInclusive<i32>) -> i32 {
        self.random.random_range(range)
    }

    pub(crate) fn real(&mut self, low: f64, high: f64) -> f64 {
        self.random.random_range(low..high)
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.random.next_u64() & self.scalar.mask()
    }

    pub(crate) fn uniform(&mut self, low: f64, high: f64) -> u64 {
        let value = self.real(low, high);
        self.format().nearest(value)
    }

    fn edge(&mut self) -> u64 {
        let index = self.below(self.edges.len());
        self.edges[index]
    }

    fn either_sign(&mut self, bits: u64) -> u64 {
        bits ^ (self.bits() & self.format().sign())
    }

    /// A number at most 2^reach steps from `value`, and most often very few.
    fn near(&mut self, value: f64, reach: u32) -> u64 {
        let distance = 1 << (self.whole(0..=reach as i32) * self.whole(0..=1));
        self.format().nearest(value).wrapping_add_signed(self.whole(-distance..=distance).into())
            & self.scalar.mask()
    }

    /// A few runs of ones among zeros. Such numbers make ties, and near misses of them.
    fn runs(&mut self) -> u64 {
        (0..self.whole(1..=5)).fold(0, |bits, _| {
            bits ^ (self.scalar.mask() >> self.below(self.scalar.bits() as usize))
        })
    }

    /// A number of either sign in one of these binades, with a mantissa of `pattern`.
    fn scaled(&mut self, exponents: RangeInclusive<i32>, pattern: fn(&mut Self) -> u64) -> u64 {
        let (format, exponent) = (self.format(), self.whole(exponents));
        let one_to_two =
            format.nearest(1.0) | (pattern(self) & ((1 << format.mantissa_bits()) - 1));
        let value = format.value(one_to_two)
            * f64::from(exponent / 2).exp2()
            * f64::from(exponent - exponent / 2).exp2();
        self.either_sign(format.nearest(value))
    }

    fn all_binades(&self) -> RangeInclusive<i32> {
        self.format().min_step()..=self.format().max_exponent()
    }

    /// `count` calls. In most blocks all come from one of the `kinds`, so that whole vectors take one
    /// path. In the others each lane has its own kind, and magnitudes are wildly mixed.
    fn blocks<T>(
        &mut self,
        count: usize,
        kinds: usize,
        mut make: impl FnMut(&mut Self, usize) -> T,
    ) -> Vec<T> {
        let mut shared = None;
        let lane = |index| {
            if index % BLOCK == 0 {
                shared = (self.below(3) > 0).then(|| self.below(kinds));
            }
            let kind = shared.unwrap_or_else(|| self.below(kinds));
            make(self, kind)
        };
        (0..count).map(lane).collect()
    }

    /// Values that are hard to convert to any other type.
    pub(crate) fn for_conversion(&mut self, count: usize) -> Vec<u64> {
        const LIMITS: [i32; 15] =
            [-150, -149, -126, -25, -24, -14, 7, 8, 15, 16, 31, 32, 63, 64, 128];
        self.blocks(count, 8, |inputs, kind| match (inputs.scalar.is_float(), kind) {
            (_, 0) => inputs.bits(),
            (false, 1 | 2) => inputs.bits() >> inputs.below(inputs.scalar.bits() as usize),
            (false, 3) => {
                !(inputs.bits() >> inputs.below(inputs.scalar.bits() as usize))
                    & inputs.scalar.mask()
            }
            (false, _) => inputs.runs(),
            (true, 1) => inputs.uniform(-300.0, 300.0),
            (true, 2) => {
                let halves = inputs.whole(-600..=600);
                inputs.near(f64::from(halves) / 2.0, 0)
            }
            (true, 3) => {
                let limit = f64::from(LIMITS[inputs.below(LIMITS.len())]).exp2()
                    - f64::from(inputs.whole(0..=2) * inputs.whole(0..=1)) / 2.0;
                let bits = inputs.near(limit, 30);
                inputs.either_sign(bits)
            }
            (true, 4) => inputs.scaled(-27..=17, Self::runs),
            (true, 5) => inputs.scaled(-2..=65, Self::runs),
            (true, 6) => inputs.scaled(-152..=129, Self::runs),
            (true, _) => inputs.scaled(-2..=65, Self::bits),
        })
    }

    /// Arguments for the math builtin `name`.
    pub(crate) fn for_math(&mut self, name: &str, count: usize) -> Vec<Call> {
        self.blocks(count, 10, |inputs, kind| match kind {
            0 => [(); 3].map(|()| inputs.bits()),
            1 => [(); 3].map(|()| if inputs.below(2) == 0 { inputs.edge() } else { inputs.bits() }),
            2 => [(); 3].map(|()| inputs.scaled(-30..=45, Self::runs)),
            3 => [(); 3].map(|()| inputs.scaled(inputs.all_binades(), Self::runs)),
            4 => inputs.ordinary(name),
            _ => inputs.hard(name, kind - 5),
        })
    }

    /// What everyday programs pass, and what the benchmark times.
    pub(crate) fn ordinary(&mut self, name: &str) -> Call {
        let first = if ["acosh", "log", "log2", "log10", "log1p", "pow", "powr", "rsqrt", "sqrt"]
            .contains(&name)
        {
            self.uniform(0.01, 100.0)
        } else {
            self.uniform(-10.0, 10.0)
        };
        [first, self.uniform(-10.0, 10.0), self.uniform(-10.0, 10.0)]
    }

    /// One of five kinds of argument near the thresholds and the hard cases of `name`.
    fn hard(&mut self, name: &str, kind: usize) -> Call {
        match name {
            "sin" | "cos" | "tan" => [self.hard_angle(kind), 0, 0],
            "exp" | "exp2" | "exp10" | "expm1" | "sinh" | "cosh" | "tanh" => {
                let unit = match name {
                    "exp2" => 1.0,
                    "exp10" => LOG10_2,
                    _ => LN_2,
                };
                let exponent = self.hard_exponent(kind) * unit;
                [self.near(exponent, 8), 0, 0]
            }
            "sinpi" | "cospi" | "tanpi" => {
                let eighths = self.real(0.0, f64::from(self.scalar.precision() + 4)).exp2().floor();
                let bits =
                    if kind < 3 { self.near(eighths / 8.0, 20) } else { self.uniform(0.0, 1.0) };
                [self.either_sign(bits), 0, 0]
            }
            "log1p" | "asinh" | "atanh" if kind < 4 => {
                // Where 1 + x is hard for a logarithm, or near the ends of atanh.
                let base = self.hard_base(kind % 3);
                let value = self.format().value(base) - if kind == 3 { 0.0 } else { 1.0 };
                let bits = self.near(value, 20);
                [self.either_sign(bits), 0, 0]
            }
            "pow" | "powr" => self.hard_power(kind),
            "fma" => self.hard_sum(kind),
            "ceil" | "floor" | "rint" | "round" | "trunc" => {
                let halves = self.real(0.0, f64::from(self.scalar.precision() + 2)).exp2().floor();
                let bits = self.near(halves / 2.0, 0);
                [self.either_sign(bits), 0, 0]
            }
            "fdim" | "fmax" | "fmin" | "maxmag" | "minmag" | "nextafter" => {
                let x = self.scaled(self.all_binades(), Self::runs);
                let y = self.near(self.format().value(x), 8);
                [x, self.either_sign(y), 0]
            }
            _ => [self.hard_base(kind), 0, 0],
        }
    }

    fn hard_angle(&mut self, kind: usize) -> u64 {
        // What FRAC_PI_2 lacks.
        let rest = FRAC_PI_2.cos();
        let turns = self.real(0.0, f64::from(self.scalar.precision())).exp2().floor();
        let angle = match kind {
            0 | 1 => self.near(turns.mul_add(FRAC_PI_2, turns * rest), 10),
            2 => self.near((turns + 0.5) * FRAC_PI_2, 20),
            3 => self.uniform(0.0, 1.6),
            _ => self.scaled(0..=64, Self::bits),
        };
        self.either_sign(angle)
    }

    /// The base-2 logarithm of a result.
    fn hard_exponent(&mut self, kind: usize) -> f64 {
        let format = self.format();
        let (lowest, highest) = (format.min_step() - 2, format.max_exponent() + 2);
        let mantissa = format.mantissa_bits() as i32;
        match kind {
            0 => self.real(lowest.into(), highest.into()),
            1 => f64::from(self.whole(lowest..=highest)) + self.real(0.45, 0.55),
            2 => self.real(lowest.into(), (lowest + mantissa + 6).into()),
            3 => f64::from(
                [lowest, lowest + mantissa, highest - 5][self.below(3)] + self.whole(0..=5),
            ),
            _ => self.real(-1.0, 1.0) * f64::from(self.whole(-mantissa - 4..=0)).exp2(),
        }
    }

    /// A positive number near 1, near where a logarithm changes binade, or near a square.
    fn hard_base(&mut self, kind: usize) -> u64 {
        let scale = f64::from(self.whole(-2..=2)).exp2();
        match kind {
            0 => self.near(1.0, self.format().mantissa_bits().min(30)),
            1 => self.uniform(0.5, 2.0),
            2 => self.uniform(0.97 * SQRT_2 * scale, 1.03 * SQRT_2 * scale),
            3 => {
                let root = self.whole(1..=4096);
                self.near(f64::from(root * root), 0)
            }
            _ => self.scaled(self.all_binades(), Self::bits) & !self.format().sign(),
        }
    }

    fn hard_power(&mut self, kind: usize) -> Call {
        let format = self.format();
        let (x, result_kind) = (self.hard_base(kind), self.below(5));
        let y = self.hard_exponent(result_kind) / format.value(x).log2();
        if self.below(4) == 0 {
            [self.either_sign(x), format.nearest(y.round()), 0]
        } else {
            [x, format.nearest(y), 0]
        }
    }

    fn hard_sum(&mut self, kind: usize) -> Call {
        let (format, digits) = (self.format(), self.scalar.precision() as i32);
        // The binade of the product: ordinary, subnormal or nearly overflowing.
        let binade = match kind {
            0..=2 => self.whole(-8..=8),
            3 => format.min_step() + self.whole(-3..=digits + 3),
            _ => format.max_exponent() + self.whole(-2..=1),
        };
        let pattern = if self.below(4) == 0 { Self::bits } else { Self::runs };
        let spread = (format.max_exponent() / 3).min(40);
        let first = binade / 2 + self.whole(-spread..=spread);
        let (a, b) = (
            self.scaled(first..=first, pattern),
            self.scaled(binade - first..=binade - first, pattern),
        );
        let c = match self.below(4) {
            0 => self.near(-format.value(a) * format.value(b), 4),
            1 => self.scaled(binade - 3 * digits..=binade - digits + 2, pattern),
            _ => self.scaled(binade - 2..=binade + digits + 3, pattern),
        };
        [a, b, c]
    }
}

fn edges(scalar: Scalar) -> Vec<u64> {
    if !scalar.is_float() {
        let limits = [0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63]
            .into_iter()
            .flat_map(|bit| [-1, 0, 1].map(|step| (1_u64 << bit).wrapping_add_signed(step)));
        let values = limits.chain([65_504, 65_519, 65_520]);
        return values
            .flat_map(|value| [value, value.wrapping_neg()])
            .map(|value| value & scalar.mask())
            .collect();
    }
    let format = Format::of(scalar);
    let (normal, one, infinity) =
        (1 << format.mantissa_bits(), format.nearest(1.0), format.infinity());
    let last_odd = format.nearest(f64::from(scalar.precision()).exp2()) - 1;
    let limits = [
        0,
        1,
        normal - 1,
        normal,
        one - 1,
        one,
        one + 1,
        last_odd,
        last_odd + 1,
        infinity - 1,
        infinity,
        infinity + 1,
        format.nan(),
    ];
    let values = limits.into_iter().chain([0.5, 1.5, 2.0, 3.0].map(|value| format.nearest(value)));
    values.flat_map(|bits| [bits, bits | format.sign()]).collect()
}
