//! A hash of a launch's outputs. Comparing hashes spares a sweep from receiving outputs that it has already seen.

use clforge_catalog::{Numeric, Width};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

/// Which bytes of one output count.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Contents {
    argument: usize,
    lane_size: usize,
    /// Whether every fourth lane is the padding of a 3-wide vector.
    is_padded: bool,
    lanes: usize,
}

impl Contents {
    /// The first `lanes` lanes of the array of `ty` that is this argument.
    pub fn new(argument: usize, ty: Numeric, lanes: usize) -> Self {
        Self { argument, lane_size: ty.scalar.size(), is_padded: ty.width == Width::Three, lanes }
    }

    fn hash(&self, bytes: &[u8], seed: u64) -> u128 {
        fn without_padding<const KEPT: usize, const ALL: usize>(bytes: &[u8]) -> Vec<u8> {
            let kept = |all: &[u8; ALL]| std::array::from_fn::<_, KEPT, _>(|index| all[index]);
            Vec::from_iter(bytes.as_chunks().0.iter().map(kept)).into_flattened()
        }
        let packed = self.is_padded.then(|| match self.lane_size {
            1 => without_padding::<3, 4>(bytes),
            2 => without_padding::<6, 8>(bytes),
            4 => without_padding::<12, 16>(bytes),
            _ => without_padding::<24, 32>(bytes),
        });
        let bytes = packed.as_deref().unwrap_or(bytes);
        XxHash3_128::oneshot_with_seed(seed, &bytes[..bytes.len().min(self.lanes * self.lane_size)])
    }
}

/// Hashes the outputs. Those of two vector widths have the same hash if their lanes are the same.
pub fn fingerprint(outputs: &[Vec<u8>], contents: &[Contents]) -> u128 {
    let each = |(index, it): (u64, &Contents)| it.hash(&outputs[it.argument], index);
    (0..).zip(contents).map(each).fold(0, |all, hash| all ^ hash)
}

#[cfg(test)]
mod tests {
    use clforge_catalog::Scalar;

    use super::*;

    #[test]
    fn only_the_lanes_count() {
        let of = |width, bytes: &[u8]| {
            fingerprint(&[bytes.into()], &[Contents::new(0, Scalar::UChar.by(width), 4)])
        };
        let plain = of(Width::One, &[1, 2, 3, 4]);
        assert_eq!(of(Width::Three, &[1, 2, 3, 9, 4, 9, 9, 9]), plain);
        assert_ne!(of(Width::Three, &[1, 2, 3, 4, 9, 9, 9, 9]), plain);
        assert_ne!(of(Width::Four, &[1, 2, 3, 5]), plain);
    }
}
