//! Works around the memory barriers of an old lavapipe.
//!
//! It takes `OpMemoryBarrier` for a barrier of the whole work-group, and ends the work-group as soon as its first sub-group
//! returns. A sub-group that passes more fences than the first, as in a loop of compare-and-exchange, never finishes. The
//! driver compiles no fence for the instruction, and its atomics are sequentially consistent, so nothing is lost without it.

use ash::vk;
use rspirv::spirv::Op;

use super::words::{HEADER_WORDS, instructions, is};

/// What [`remove`] means for the device, as a clause of its caveat.
pub(super) const CAVEAT: &str =
    "takes a memory barrier for a control barrier, so each module runs without its memory barriers";

/// Whether the driver is lavapipe of a Mesa before 23.3. 22.3 has the bug and later source does not, but the
/// release that fixed it is not known, so this bound is an estimate.
pub(super) fn are_broken(driver: &vk::PhysicalDeviceDriverProperties) -> bool {
    let release = || -> Option<[u32; 2]> {
        let info = driver.driver_info_as_c_str().ok()?.to_str().ok()?;
        let mut numbers = info.strip_prefix("Mesa ")?.split('.').map(|number| number.parse().ok());
        Some([numbers.next()??, numbers.next()??])
    };
    driver.driver_id == vk::DriverId::MESA_LLVMPIPE && release().is_some_and(|it| it < [23, 3])
}

/// Copies a well-formed module, less each `OpMemoryBarrier`.
pub(super) fn remove(module: &[u32]) -> Vec<u32> {
    let (header, body) = module.split_at(HEADER_WORDS);
    let kept = instructions(body).filter(|each| !is(each[0], Op::MemoryBarrier));
    header.iter().chain(kept.flatten()).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_old_lavapipe_loses_its_fences() {
        for (id, info, expected) in [
            (vk::DriverId::MESA_LLVMPIPE, c"Mesa 22.3.6 (LLVM 15.0.6)", true),
            (vk::DriverId::MESA_LLVMPIPE, c"Mesa 25.0.7-2 (LLVM 19.1.7)", false),
            (vk::DriverId::MESA_RADV, c"Mesa 22.3.6", false),
        ] {
            let driver = vk::PhysicalDeviceDriverProperties::default().driver_id(id);
            assert_eq!(are_broken(&driver.driver_info(info).unwrap()), expected, "{info:?}");
        }
    }
}
