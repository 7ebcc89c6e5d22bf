//! Seeded inputs: special values, thresholds, random bits and ordinary values.
//!
//! The accuracy records hold digests of results, so the inputs must be the same on every machine.
//! That is why no function here comes from the system's math library.

mod math;
mod midpoints;

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use clforge_catalog::Scalar;
use clforge_oracle::float::Format;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The seed that a check uses by default.
pub(crate) const DEFAULT_SEED: u64 = 1;
/// The number of samples that a check uses by default.
pub(crate) const DEFAULT_SAMPLES: NonZeroUsize = NonZeroUsize::new(24_000).unwrap();

/// Lanes come in blocks whose length every vector width divides, so that a whole vector gets one kind of input.
const BLOCK: usize = 48;

/// A stream of values of one type, as bits.
pub struct Inputs {
    random: ChaCha8Rng,
    scalar: Scalar,
    edges: Vec<u64>,
}

impl Inputs {
    /// Creates a stream that depends only on these arguments. So a check of one builtin gets the same inputs as that
    /// builtin does in a larger check.
    pub fn new(seed: u64, test: &str, batch: u64, scalar: Scalar) -> Self {
        let key = blake3::hash(format!("{seed} {test} {batch}").as_bytes());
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

    /// A random bit pattern of the type.
    pub fn bits(&mut self) -> u64 {
        self.random.next_u64() & self.scalar.mask()
    }

    /// A floating-point number from `low` up to `high`, which must be greater.
    pub fn uniform(&mut self, low: f64, high: f64) -> u64 {
        let value = self.real(low, high);
        self.format().nearest(value)
    }

    /// A number from 10^low up to 10^high, as likely in one decade as in another.
    pub fn decades(&mut self, low: f64, high: f64) -> u64 {
        let value = libm::exp10(self.real(low, high));
        self.format().nearest(value)
    }

    /// Like [`Self::decades`], with either sign.
    pub fn signed_decades(&mut self, low: f64, high: f64) -> u64 {
        let bits = self.decades(low, high);
        self.either_sign(bits)
    }

    fn edge(&mut self) -> u64 {
        let index = self.below(self.edges.len());
        self.edges[index]
    }

    fn either_sign(&mut self, bits: u64) -> u64 {
        bits ^ (self.bits() & self.format().sign())
    }

    /// A number at most 2^reach ULPs from `value`, and most often very few.
    fn near(&mut self, value: f64, reach: u32) -> u64 {
        let distance = 1 << (self.whole(0..=reach as i32) * self.whole(0..=1));
        self.format().nearest(value).wrapping_add_signed(self.whole(-distance..=distance).into())
            & self.scalar.mask()
    }

    /// A few runs of one bits among zeros. Such numbers produce rounding ties and near ties.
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
        let value = libm::ldexp(format.value(one_to_two), exponent);
        self.either_sign(format.nearest(value))
    }

    fn all_binades(&self) -> RangeInclusive<i32> {
        self.format().min_step()..=self.format().max_exponent()
    }

    /// Generates `count` calls. In most blocks all are of one of the `kinds`, so that whole vectors take one path. In
    /// the other blocks each lane has its own kind, so a vector mixes very different magnitudes.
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

    /// Adds a random offset to `bits`, from a few ULPs to a large part of a binade. `scalar` need not be the stream's
    /// type.
    pub(crate) fn nudged(&mut self, bits: u64, scalar: Scalar) -> u64 {
        let reach =
            1_i64 << self.below(if scalar.is_float() { scalar.precision() as usize } else { 4 });
        bits.wrapping_add_signed(self.random.random_range(-reach..=reach)) & scalar.mask()
    }

    /// Values of every kind, a third of them the type's special ones.
    pub(crate) fn with_edges(&mut self, count: usize) -> Vec<u64> {
        let values = self.for_conversion(count);
        values.into_iter().map(|bits| if self.below(3) == 0 { self.edge() } else { bits }).collect()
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
                let limit = libm::ldexp(1.0, LIMITS[inputs.below(LIMITS.len())])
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
}

pub(crate) fn edges(scalar: Scalar) -> Vec<u64> {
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
    let last_odd = format.nearest((1_u64 << scalar.precision()) as f64) - 1;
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
