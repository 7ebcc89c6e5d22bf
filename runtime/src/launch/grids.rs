//! Splits an NDRange into GPU grids, as a grid has a limited number of work-groups, which all have the same size.

use clforge_catalog::abi;

/// The work-groups of one grid along one dimension.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stretch {
    pub(crate) first_group: u64,
    pub(crate) groups: u32,
    pub(crate) size: u32,
}

fn stretches(global: u64, local: u64, most: u64) -> Vec<Stretch> {
    let (whole, rest) = (global / local, global % local);
    let full = (0..whole).step_by(most as usize).map(|first_group| Stretch {
        first_group,
        groups: most.min(whole - first_group) as u32,
        size: local as u32,
    });
    full.chain((rest > 0).then_some(Stretch { first_group: whole, groups: 1, size: rest as u32 }))
        .collect()
}

pub(crate) fn cover(range: &abi::Range, most: [u64; 3]) -> Vec<[Stretch; 3]> {
    let [xs, ys, zs] =
        [0, 1, 2].map(|d| stretches(range.global_size[d], range.local_size[d], most[d]));
    let rows: Vec<_> = zs.iter().flat_map(|&z| ys.iter().map(move |&y| (y, z))).collect();
    rows.into_iter().flat_map(|(y, z)| xs.iter().map(move |&x| [x, y, z])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_or_uneven_dimension_takes_several_grids() {
        let stretch = |first_group, groups, size| Stretch { first_group, groups, size };
        assert_eq!(stretches(12, 4, 5), [stretch(0, 3, 4)]);
        assert_eq!(stretches(3, 4, 5), [stretch(0, 1, 3)]);
        assert_eq!(stretches(30, 4, 5), [stretch(0, 5, 4), stretch(5, 2, 4), stretch(7, 1, 2)]);
    }
}
