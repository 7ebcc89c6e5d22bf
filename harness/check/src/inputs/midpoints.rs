//! Generates arguments whose exact result is a floating-point number, or lies halfway between two. No error bound can decide
//! how a midpoint rounds, and random arguments almost never give one.

use super::Inputs;
use super::math::Call;

impl Inputs {
    /// Arguments for the builtin `name`, if it takes two and has such results. Some are moved by an ULP.
    pub(crate) fn for_midpoints(&mut self, name: &str, count: usize) -> Vec<Call> {
        let draw: fn(&mut Self, &str) -> Call = match name {
            "pow" | "powr" | "pown" | "rootn" => Self::exact_power,
            "hypot" => |inputs, _| inputs.right_triangle(),
            "atan2" | "atan2pi" => |inputs, _| inputs.tiny_quotient(),
            _ => return Vec::new(),
        };
        let one = |_| {
            let [x, y, z] = draw(self, name);
            [x ^ u64::from(self.below(8) == 0), y, z]
        };
        (0..count).map(one).collect()
    }

    /// An odd integer whose power with this exponent has about as many bits as a midpoint.
    fn odd_root(&mut self, exponent: i32) -> f64 {
        let bits = f64::from(self.scalar.precision() + 1) - self.real(0.0, 1.5);
        2.0 * (libm::exp2(bits / f64::from(exponent)) / 2.0).floor() + 1.0
    }

    /// An exponent that puts a result of `bits` bits near 1, anywhere, or where its last bit is half the least subnormal.
    fn scale_of_result(&mut self, bits: u32) -> i32 {
        let (least, most) = (self.format().min_step(), self.format().max_exponent() - bits as i32);
        match self.below(3) {
            0 => self.whole(-(bits as i32)..=0),
            1 => self.whole(least..=most + 2),
            _ => least - self.whole(0..=2),
        }
    }

    /// For an odd m and b = m 2^e, the power b^n is also (b^q)^(n / q), and b is the n-th root of it.
    fn exact_power(&mut self, name: &str) -> Call {
        let (format, n) = (self.format(), self.whole(2..=9));
        let exponent = n + self.whole(0..=1);
        let m = if self.below(8) == 0 { 1.0 } else { self.odd_root(exponent) };
        let base = libm::ldexp(m, self.scale_of_result(self.scalar.precision()) / n);
        let q = 1 << self.whole(0..=n.ilog2() as i32);
        let (x, second) = match name {
            "rootn" => (base.powi(n), u64::from(n as u32)),
            "pown" => (base, u64::from(n as u32)),
            _ => (base.powi(q), format.nearest(f64::from(n) / f64::from(q))),
        };
        let x = format.nearest(x);
        [if self.below(4) == 0 { self.either_sign(x) } else { x }, second, 0]
    }

    /// The legs p^2 - q^2 and 2 p q, whose hypotenuse is p^2 + q^2.
    fn right_triangle(&mut self) -> Call {
        let p = self.odd_root(2);
        let q = 2.0 * (p * self.real(0.2, 0.5)).floor();
        let scale = self.scale_of_result(self.scalar.precision()).max(self.format().min_step());
        [p * p - q * q, 2.0 * p * q, 0.0].map(|leg| self.format().nearest(libm::ldexp(leg, scale)))
    }

    /// Two numbers whose quotient is an odd multiple of half the least subnormal number.
    fn tiny_quotient(&mut self) -> Call {
        let [odd, factor] = [(); 2].map(|()| f64::from(2 * self.whole(0..=15) + 1));
        let scale = self.whole(1..=self.format().max_exponent() - 5);
        let y = libm::ldexp(odd * factor, scale + self.format().min_step() - 1);
        let [y, x] = [y, libm::ldexp(factor, scale)].map(|it| self.format().nearest(it));
        [self.either_sign(y), x, 0]
    }
}

#[cfg(test)]
mod tests {
    use clforge_catalog::Scalar;
    use clforge_oracle::Function;

    use super::*;

    #[test]
    fn many_results_are_midpoints() {
        for scalar in [Scalar::Half, Scalar::Float] {
            for name in ["pow", "powr", "pown", "hypot"] {
                let function = Function::named(name, scalar).unwrap();
                let calls = Inputs::new(1, name, 0, scalar).for_midpoints(name, 1000);
                let references = calls.iter().map(|call| function.reference(&call[..2]));
                let ties = references.filter(|it| it.error(it.rounded) == 0.5).count();
                assert!(ties >= 50, "{ties} for {name} in {scalar}");
            }
        }
    }
}
