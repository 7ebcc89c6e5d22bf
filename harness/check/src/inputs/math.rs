//! Generates arguments for the math, common and geometric builtins.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG10_2, SQRT_2};

use super::Inputs;

/// The arguments of one call. Those past a builtin's arity are ignored.
pub type Call = [u64; 3];

fn int(n: i32) -> u64 {
    u64::from(n as u32)
}

impl Inputs {
    /// Arguments for the builtin `name`, which works lane by lane.
    pub(crate) fn for_math(&mut self, name: &str, count: usize) -> Vec<Call> {
        self.blocks(count, 10, |inputs, kind| {
            let mut call = match kind {
                0 => [(); 3].map(|()| inputs.bits()),
                1 => [(); 3].map(|()| inputs.edge_or_bits()),
                2 => [(); 3].map(|()| inputs.scaled(-30..=45, Self::runs)),
                3 => [(); 3].map(|()| inputs.scaled(inputs.all_binades(), Self::runs)),
                4 => inputs.ordinary(name),
                _ => inputs.hard(name, kind - 5),
            };
            if kind < 5 && matches!(name, "ldexp" | "pown" | "rootn") {
                call[1] = int(inputs.whole(i32::MIN..=i32::MAX)
                    >> inputs.whole(if kind < 2 { 0..=31 } else { 20..=31 }));
            }
            call
        })
    }

    /// The lanes of two vectors of `lanes` lanes, `count` times. The lanes' magnitudes are similar or far apart, and
    /// the two vectors may be nearly equal.
    pub(crate) fn for_geometry(&mut self, lanes: usize, count: usize) -> Vec<Call> {
        let digits = self.scalar.precision() as i32;
        let vectors = self.blocks(count, 8, |inputs, kind| {
            let top = inputs.whole(if kind % 2 == 0 { inputs.all_binades() } else { -4..=4 });
            let spread = [0, 2, digits, 8 * digits][inputs.below(4)];
            let lane = |_| {
                let [p, q] = [(); 2].map(|()| match kind {
                    0 => inputs.bits(),
                    1 => inputs.edge_or_bits(),
                    _ if inputs.below(16) == 0 => inputs.either_sign(0),
                    _ => inputs.scaled(top - spread..=top, Self::bits),
                });
                [p, if kind >= 6 { inputs.near(inputs.format().value(p), 12) } else { q }, 0]
            };
            (0..lanes).map(lane).collect::<Vec<_>>()
        });
        vectors.concat()
    }

    /// Arguments in the range that typical programs use. The benchmarks time these too.
    pub fn ordinary(&mut self, name: &str) -> Call {
        let (low, high) = match name {
            "log" | "log2" | "log10" | "log1p" | "pow" | "powr" | "rsqrt" | "sqrt" => (0.01, 100.0),
            "acosh" => (1.0, 100.0),
            "lgamma" | "lgamma_r" | "tgamma" => (0.1, 20.0),
            "acos" | "acospi" | "asin" | "asinpi" | "atanh" => (-1.0, 1.0),
            "erf" | "erfc" => (-4.0, 4.0),
            _ => (-10.0, 10.0),
        };
        [self.uniform(low, high), self.uniform(-10.0, 10.0), self.uniform(-10.0, 10.0)]
    }

    fn edge_or_bits(&mut self) -> u64 {
        if self.below(2) == 0 { self.edge() } else { self.bits() }
    }

    /// A whole number below 2^bits, as likely in one binade as in another.
    fn whole_below_power(&mut self, bits: u32) -> f64 {
        libm::exp2(self.real(0.0, bits.into())).floor()
    }

    /// A number of either sign, near one of `points` at any scale.
    fn near_one_of(&mut self, points: &[f64]) -> u64 {
        let point = points[self.below(points.len())];
        let bits = self.near(point, 0);
        let bits = self.nudged(bits, self.scalar);
        self.either_sign(bits)
    }

    /// One of five kinds of argument near the thresholds and the hard cases of `name`.
    fn hard(&mut self, name: &str, kind: usize) -> Call {
        let (format, digits) = (self.format(), self.scalar.precision());
        let x = match name {
            "sin" | "cos" | "sincos" | "tan" => self.hard_angle(kind),
            "exp" | "exp2" | "exp10" | "expm1" | "sinh" | "cosh" | "tanh" => {
                let unit = match name {
                    "exp2" => 1.0,
                    "exp10" => LOG10_2,
                    _ => LN_2,
                };
                let exponent = self.hard_exponent(kind) * unit;
                self.near(exponent, 8)
            }
            "sinpi" | "cospi" | "tanpi" if kind < 3 => {
                let eighths = self.whole_below_power(digits + 4);
                self.near_one_of(&[eighths / 8.0])
            }
            "sinpi" | "cospi" | "tanpi" => self.uniform(-1.0, 1.0),
            "log1p" | "asinh" | "atanh" if kind < 4 => {
                // Values where 1 + x is a hard case for a logarithm, or near the ends of atanh's domain.
                let base = self.hard_base(kind % 3);
                let bits = self.near(format.value(base) - if kind == 3 { 0.0 } else { 1.0 }, 20);
                self.either_sign(bits)
            }
            "acos" | "acospi" | "asin" | "asinpi" if kind < 3 => self.near_one_of(&[0.5, 1.0]),
            "acos" | "acospi" | "asin" | "asinpi" => self.uniform(-1.0, 1.0),
            "atan" | "atanpi" if kind < 3 => self.near_one_of(&[0.5, 1.0, 2.0]),
            "atan" | "atanpi" => self.uniform(-2.5, 2.5),
            "erf" | "erfc" => {
                // The approximate argument at which erfc underflows.
                let end = (-f64::from(format.min_step()) * LN_2).sqrt();
                match kind {
                    0 => self.near_one_of(&[0.8125, 1.0, 4.0, 6.0, 8.0]),
                    1 if self.below(2) == 0 => {
                        // Halfway between two rows of the table in double, and often the first rows.
                        let last = 768 >> self.below(8);
                        let row = self.whole(0..=last);
                        self.near_one_of(&[(f64::from(row) + 0.5) / 128.0])
                    }
                    1 => self.uniform(-1.5, 1.5),
                    2 => self.uniform(0.0, end),
                    3 => self.uniform(0.9 * end, 1.02 * end),
                    _ => self.uniform(-6.5, 6.5),
                }
            }
            "lgamma" | "lgamma_r" | "tgamma" => self.hard_gamma(kind),
            "ceil" | "floor" | "fract" | "modf" | "rint" | "round" | "trunc" => {
                let halves = self.whole_below_power(digits + 2);
                let bits = self.near(halves / 2.0, 0);
                self.either_sign(bits)
            }
            "atan2" | "atan2pi" | "hypot" => return self.hard_ratio(kind),
            "fmod" | "remainder" | "remquo" => return self.hard_division(kind),
            "pow" | "powr" => return self.hard_power(kind),
            "ldexp" | "pown" | "rootn" => return self.hard_with_int(name, kind),
            "fma" | "mad" => return self.hard_sum(kind),
            "mix" => {
                return [self.uniform(-1.0, 1.0), self.uniform(-1.0, 1.0), self.uniform(0.0, 1.0)];
            }
            "smoothstep" => {
                return [self.uniform(-1.0, 0.1), self.uniform(0.0, 1.0), self.uniform(-1.0, 1.0)];
            }
            "clamp" | "fdim" | "fmax" | "fmin" | "max" | "maxmag" | "min" | "minmag"
            | "nextafter" | "step" => {
                let x = self.scaled(self.all_binades(), Self::runs);
                let [y, z] = [(); 2].map(|()| self.near(format.value(x), 8));
                return [x, self.either_sign(y), z];
            }
            "divide" => return [self.hard_base(kind), self.hard_base(kind), 0],
            _ => self.hard_base(kind),
        };
        [x, 0, 0]
    }

    fn hard_gamma(&mut self, kind: usize) -> u64 {
        // The range ends a little past where gamma overflows, or for a negative argument underflows.
        let end = 1.55 * libm::pow(self.format().max_exponent().into(), 0.7);
        match kind {
            0 => {
                let halves = self.whole(1..=2 * end as i32);
                self.near_one_of(&[f64::from(halves) / 2.0])
            }
            // The zeros of lgamma, and where the method changes.
            1 => self.near_one_of(&[
                1.0,
                2.0,
                2.457_024_738_220_8,
                2.747_682_646_727_413,
                3.143_580_888_35,
                12.0,
            ]),
            2 => self.uniform(-5.0, 4.0),
            3 => self.uniform(-20.0, 20.0),
            _ => self.uniform(-end, end),
        }
    }

    /// Two numbers at any scale, whose ratio is near a threshold or far from 1.
    fn hard_ratio(&mut self, kind: usize) -> Call {
        let format = self.format();
        let binades = if self.below(2) == 0 { self.all_binades() } else { -2..=2 };
        let x = self.scaled(binades, Self::bits);
        let ratio = match kind {
            0 | 1 => self.near_one_of(&[0.5, 1.0, 2.0]),
            2 | 3 => self.uniform(-2.5, 2.5),
            _ => self.scaled(format.min_step()..=self.scalar.precision() as i32 + 4, Self::bits),
        };
        [format.nearest(format.value(x) * format.value(ratio)), x, 0]
    }

    /// Two numbers whose quotient is nearly an integer, or nearly halfway between two.
    fn hard_division(&mut self, kind: usize) -> Call {
        let pattern = if kind.is_multiple_of(2) { Self::bits } else { Self::runs };
        let y = self.scaled(if kind < 3 { self.all_binades() } else { -4..=4 }, pattern);
        let halves = self.whole_below_power(self.scalar.precision() + 10);
        let x = self.near(self.format().value(y) * halves / 2.0, 2);
        [self.either_sign(x), y, 0]
    }

    fn hard_with_int(&mut self, name: &str, kind: usize) -> Call {
        let x = self.hard_base(if name == "pown" { kind } else { 4 - kind % 2 * 3 });
        let result_kind = self.below(5);
        let (result, log) = (self.hard_exponent(result_kind), libm::log2(self.format().value(x)));
        let n = match name {
            "ldexp" => result - log,
            "pown" => result / log,
            _ => self.real(-9.0, 9.0),
        };
        [self.either_sign(x), int(n as i32), 0]
    }

    fn hard_angle(&mut self, kind: usize) -> u64 {
        // The rounding error of FRAC_PI_2: pi/2 - FRAC_PI_2.
        let rest = libm::cos(FRAC_PI_2);
        let turns = self.whole_below_power(self.scalar.precision());
        let angle = match kind {
            0 | 1 => self.near(libm::fma(turns, FRAC_PI_2, turns * rest), 10),
            2 => self.near((turns + 0.5) * FRAC_PI_2, 20),
            3 => self.uniform(0.0, 1.6),
            _ => self.scaled(0..=64, Self::bits),
        };
        self.either_sign(angle)
    }

    /// The base-2 logarithm of a result that is hard for an exponential, such as one near overflow or underflow.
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
            _ => libm::ldexp(self.real(-1.0, 1.0), self.whole(-mantissa - 4..=0)),
        }
    }

    /// A positive number near 1, near where a logarithm changes binade, or near a square.
    fn hard_base(&mut self, kind: usize) -> u64 {
        let scale = libm::ldexp(1.0, self.whole(-2..=2));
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
        let y = self.hard_exponent(result_kind) / libm::log2(format.value(x));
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
