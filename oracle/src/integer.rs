//! The integer, relational and shuffle builtins, in arithmetic that is wide enough never to overflow.

use clforge_catalog::{Family, Numeric, Overload, Scalar};

use crate::float::Format;
use crate::integer_value;

/// What one lane of a result must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The lane must have exactly these bits.
    Bits(u64),
    /// The specification leaves the lane undefined.
    Undefined,
}

/// One lane of the result of an integer, relational or shuffle builtin, given the lanes of each
/// argument. Returns `None` if the oracle does not know the builtin.
pub fn exact_answer(overload: &Overload, arguments: &[&[u64]], lane: usize) -> Option<Answer> {
    let result = overload.result.numeric()?;
    let call = Call { overload, arguments, lane, result };
    let value = match overload.family {
        Family::Integer if overload.name.starts_with("amd_") => {
            crate::media::answer(&overload.name, call.scalar(0), arguments, lane)?.map(i128::from)
        }
        Family::Integer => call.integer()?,
        Family::Relational => Some(call.relational()?),
        Family::Shuffle => Some(call.shuffle()),
        _ => return None,
    };
    Some(value.map_or(Answer::Undefined, |value| Answer::Bits(value as u64 & result.scalar.mask())))
}

/// One call of a builtin, and the lane of its result that is wanted.
struct Call<'a> {
    overload: &'a Overload,
    arguments: &'a [&'a [u64]],
    lane: usize,
    result: Numeric,
}

/// The least and the greatest value of an integer type.
pub(crate) fn range(scalar: Scalar) -> (i128, i128) {
    let max = (1_i128 << scalar.precision()) - 1;
    (if scalar.is_signed() { -max - 1 } else { 0 }, max)
}

impl Call<'_> {
    fn scalar(&self, index: usize) -> Scalar {
        self.overload.parameters[index].numeric().map_or(Scalar::Int, |ty| ty.scalar)
    }

    /// The bits of argument `index` in this lane. A scalar argument is broadcast to every lane.
    fn bits(&self, index: usize) -> u64 {
        self.arguments[index][self.lane % self.arguments[index].len()]
    }

    fn value(&self, index: usize) -> i128 {
        integer_value(self.scalar(index), self.bits(index))
    }

    fn saturated(&self, value: i128) -> i128 {
        let (min, max) = range(self.result.scalar);
        value.clamp(min, max)
    }

    /// Evaluates an integer builtin. Returns `None` if the oracle does not know it, and
    /// `Some(None)` if its result is undefined.
    fn integer(&self) -> Option<Option<i128>> {
        let (name, size) = (self.overload.name.as_str(), self.scalar(0).bits());
        let [x, y, z] =
            [0, 1, 2].map(|index| if index < self.arguments.len() { self.value(index) } else { 0 });
        let bit = |index: u32| self.bits(0) >> index & 1;
        // Only the product of two ulongs can overflow an i128.
        let high = || {
            x.checked_mul(y).map_or_else(
                || ((x as u128 * y as u128) >> size) as i128,
                |product| product >> size,
            )
        };
        let range_24 = if self.scalar(0).is_signed() { -(1 << 23)..1 << 23 } else { 0..1 << 24 };
        Some(Some(match name {
            "abs" => x.abs(),
            "abs_diff" => (x - y).abs(),
            "add_sat" => self.saturated(x + y),
            "sub_sat" => self.saturated(x - y),
            "hadd" => (x + y) >> 1,
            "rhadd" => (x + y + 1) >> 1,
            "max" => x.max(y),
            "min" => x.min(y),
            "clamp" => return Some((y <= z).then(|| x.clamp(y, z))),
            "mul_hi" => high(),
            "mad_hi" => high() + z,
            "mad_sat" => self.saturated(x.saturating_mul(y).saturating_add(z)),
            "mul24" | "mad24" => {
                return Some((range_24.contains(&x) && range_24.contains(&y)).then(|| x * y + z));
            }
            "upsample" => x * (1 << size) + y,

            "popcount" => (0..size).map(bit).sum::<u64>().into(),
            "clz" => (0..size).rev().take_while(|&index| bit(index) == 0).count() as i128,
            "ctz" => (0..size).take_while(|&index| bit(index) == 0).count() as i128,
            "bit_reverse" => (0..size).fold(0, |bits, index| bits << 1 | bit(index)).into(),
            "rotate" => {
                let count = y.rem_euclid(size.into()) as u32;
                (0..size).map(|index| bit(index) << ((index + count) % size)).sum::<u64>().into()
            }
            _ if name.starts_with("bitfield") => return Some(self.bitfield(name, size)),
            _ if name.starts_with("dot") => self.dot(name),
            _ => return None,
        }))
    }

    fn bitfield(&self, name: &str, size: u32) -> Option<i128> {
        let [offset, count] = [2, 1].map(|back| self.value(self.arguments.len() - back));
        let modulus = (offset + count <= size.into()).then(|| 1_i128 << count)?;
        let field = (i128::from(self.bits(0)) >> offset) % modulus;
        Some(match name {
            "bitfield_insert" => {
                i128::from(self.bits(0)) + ((self.value(1).rem_euclid(modulus) - field) << offset)
            }
            "bitfield_extract_signed" if count > 0 && field >= modulus / 2 => field - modulus,
            _ => field,
        })
    }

    fn dot(&self, name: &str) -> i128 {
        let signs = name.split_once("packed_").map(|(_, rest)| rest.as_bytes());
        let byte = |index: usize, lane: usize| match signs {
            Some(signs) => integer_value(
                if signs[index] == b's' { Scalar::Char } else { Scalar::UChar },
                self.bits(index) >> (8 * lane) & 0xff,
            ),
            None => integer_value(self.scalar(index), self.arguments[index][lane]),
        };
        let sum: i128 = (0..4).map(|lane| byte(0, lane) * byte(1, lane)).sum();
        if self.arguments.len() == 3 { self.saturated(sum + self.value(2)) } else { sum }
    }

    fn relational(&self) -> Option<i128> {
        let is_scalar = self.result.width.lanes() == 1;
        let top = |index: usize, bits: u64| bits >> (self.scalar(index).bits() - 1) == 1;
        let real = |index: usize| Format::of(self.scalar(index)).value(self.bits(index));
        let order = || real(0).partial_cmp(&real(1));
        let holds = match self.overload.name.as_str() {
            "bitselect" => {
                return Some(
                    (self.bits(0) ^ ((self.bits(0) ^ self.bits(1)) & self.bits(2))).into(),
                );
            }
            "select" => {
                return Some(
                    self.bits(usize::from(if is_scalar {
                        self.bits(2) != 0
                    } else {
                        top(2, self.bits(2))
                    }))
                    .into(),
                );
            }
            "all" => self.arguments[0].iter().all(|&bits| top(0, bits)),
            "any" => self.arguments[0].iter().any(|&bits| top(0, bits)),
            "signbit" => top(0, self.bits(0)),
            "isfinite" => real(0).is_finite(),
            "isinf" => real(0).is_infinite(),
            "isnan" => real(0).is_nan(),
            "isnormal" => {
                let format = Format::of(self.scalar(0));
                (1 << format.mantissa_bits()..format.infinity())
                    .contains(&(self.bits(0) & !format.sign()))
            }
            "isequal" => order().is_some_and(|order| order.is_eq()),
            "isnotequal" => order().is_none_or(|order| order.is_ne()),
            "isgreater" => order().is_some_and(|order| order.is_gt()),
            "isgreaterequal" => order().is_some_and(|order| order.is_ge()),
            "isless" => order().is_some_and(|order| order.is_lt()),
            "islessequal" => order().is_some_and(|order| order.is_le()),
            "islessgreater" => order().is_some_and(|order| order.is_ne()),
            "isordered" => order().is_some(),
            "isunordered" => order().is_none(),
            _ => return None,
        };
        Some(i128::from(holds) * if is_scalar { 1 } else { -1 })
    }

    fn shuffle(&self) -> i128 {
        let sources = self.arguments[..self.arguments.len() - 1].concat();
        sources[(self.bits(self.arguments.len() - 1) % sources.len() as u64) as usize].into()
    }
}
