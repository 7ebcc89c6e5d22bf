//! How the error of a builtin varies with its first argument.

use std::cell::Cell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The largest errors of one builtin and type, over the range of its first argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The name of the test, as in `exp float`.
    #[serde(rename = "subject")]
    pub test: String,
    /// The devices that have exactly this profile.
    pub devices: Vec<String>,
    /// The specification's bound in ULPs, if it is the same for every input.
    pub bound: Option<f64>,
    /// The largest error in each interval of the range, as an argument and its error in ULPs, sorted by argument.
    pub points: Vec<[f64; 2]>,
}

impl Profile {
    /// The position of a magnitude on the plot's axis, which is logarithmic around 1 and doubly logarithmic far from
    /// it. The profile's intervals have equal lengths on this axis.
    pub fn position(magnitude: f64) -> f64 {
        libm::asinh(libm::log2(magnitude) / 4.0)
    }
}

/// A profile that is being collected: the largest error so far in each interval, by sign and index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<[f64; 2]>", into = "Vec<[f64; 2]>")]
pub(crate) struct Peaks(BTreeMap<(bool, i16), [f64; 2]>);

impl From<Vec<[f64; 2]>> for Peaks {
    fn from(points: Vec<[f64; 2]>) -> Self {
        let mut peaks = Self::default();
        points.into_iter().for_each(|[x, error]| peaks.add(x, error));
        peaks
    }
}

impl From<Peaks> for Vec<[f64; 2]> {
    fn from(peaks: Peaks) -> Self {
        peaks.0.into_values().collect()
    }
}

impl Peaks {
    const INTERVALS_PER_UNIT: f64 = 12.0;

    pub(crate) fn add(&mut self, x: f64, error: f64) {
        if x.is_finite() && x != 0.0 {
            // A sweep asks for nearly the same x many times, and the position takes three logarithms.
            thread_local!(static LAST: Cell<(u64, i16)> = const { Cell::new((u64::MAX, 0)) });
            let leading = x.abs().to_bits() >> 42 << 42;
            if LAST.get().0 != leading {
                let position = Profile::position(f64::from_bits(leading).max(f64::from_bits(1)));
                LAST.set((leading, (position * Self::INTERVALS_PER_UNIT).floor() as i16));
            }
            let stretch = LAST.get().1;
            // JSON has no infinity.
            self.raise((x < 0.0, stretch), [x, error.min(f64::MAX)]);
        }
    }

    fn raise(&mut self, stretch: (bool, i16), point: [f64; 2]) {
        let peak = self.0.entry(stretch).or_insert(point);
        if point[1] > peak[1] {
            *peak = point;
        }
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        other.0.iter().for_each(|(&stretch, &point)| self.raise(stretch, point));
    }

    pub(crate) fn points(&self) -> Vec<[f64; 2]> {
        let short = |error: f64| if error < 1e6 { (error * 1000.0).ceil() / 1000.0 } else { error };
        let mut points: Vec<_> = self.0.values().map(|&[x, error]| [x, short(error)]).collect();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        points
    }
}
