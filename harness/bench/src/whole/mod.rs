//! The launches of the whole kernels, which are written as programs for GPUs are. Each theme has a file of kernels, and
//! each kernel writes its first argument. A launch does the same work however often it is repeated.

use clforge_catalog::Scalar::*;
use clforge_catalog::image::ChannelOrder::{R, Rgba};
use clforge_catalog::image::ChannelType::{self, UnormInt8, UnsignedInt16};

use crate::data::Data::{self, *};

/// A launch: the kernel's name, the global size, the local size unless the platform chooses it, and the arguments.
pub(crate) type Whole<'a> = (&'static str, &'a [usize], &'a [usize], &'a [Data]);

/// A file of kernels, which are built together.
pub(crate) struct Theme {
    pub(crate) name: &'static str,
    pub(crate) source: &'static str,
    pub(crate) launches: &'static [Whole<'static>],
}

macro_rules! theme {
    ($name:literal, $launches:expr) => {
        Theme { name: $name, source: include_str!(concat!($name, ".cl")), launches: $launches }
    };
}

const K: usize = 1024;

/// Random floats between -1 and 1.
const fn signed(count: usize) -> Data {
    Reals(Float, count, -1.0, 1.0)
}

/// Random floats between 0 and `high`.
const fn positive(count: usize, high: f64) -> Data {
    Reals(Float, count, 0.0, high)
}

#[rustfmt::skip]
pub(crate) const SIMULATION: Theme = theme!("simulation", &[
    ("black_scholes", &[256 * K], &[], &[Out(Float, 256 * K), Reals(Float, 256 * K, 5.0, 30.0), Reals(Float, 256 * K, 1.0, 100.0), Reals(Float, 256 * K, 0.25, 10.0), Number(256 * K)]),
    ("n_body", &[2 * K], &[], &[Out(Float, 8 * K), positive(8 * K, 10.0), Number(2 * K)]),
    ("mandelbrot", &[512, 512], &[], &[Out(Int, 512 * 512), Number(512), Number(256)]),
    ("ray_spheres", &[256, 256], &[16, 8], &[Out(Float, 256 * 256), positive(4 * 32, 1.0), Number(32)]),
    ("random_walk", &[16 * K], &[64], &[Out(Float, 16 * K), Bits(ULong, 16 * K), Number(64)]),
]);

#[rustfmt::skip]
pub(crate) const THEMES: &[Theme] = &[
    theme!("images", &[
        ("resize", &[768, 768], &[], &[Canvas(Rgba, UnormInt8, 768), Picture(Rgba, UnormInt8, K)]),
        ("blur", &[512, 512], &[], &[Canvas(Rgba, UnormInt8, 512), Picture(Rgba, UnormInt8, 512)]),
        ("grey_edges", &[384, 384], &[], &[Canvas(R, UnormInt8, 384), Picture(R, UnormInt8, 384)]),
        ("float_rotation", &[384, 384], &[16, 16], &[Canvas(Rgba, ChannelType::Float, 384), Picture(Rgba, ChannelType::Float, 384)]),
        ("integer_erosion", &[256, 256], &[], &[Canvas(Rgba, UnsignedInt16, 256), Picture(Rgba, UnsignedInt16, 256)]),
        ("tiled_sharpen", &[384, 384], &[16, 16], &[Canvas(Rgba, UnormInt8, 384), Picture(Rgba, UnormInt8, 384)]),
    ]),
    SIMULATION,
    theme!("dense", &[
        ("matrix_product", &[256, 256], &[16, 16], &[Out(Float, 256 * 256), signed(256 * 256), signed(256 * 256), Number(256)]),
        ("eliminate", &[1800, 1800], &[], &[Out(Float, 1800 * 1800), signed(1800 * 1800), signed(1800), Number(1800), Number(100)]),
        ("product_by_rows", &[208, 208], &[16, 16], &[Out(Float, 208 * 208), signed(208 * 208), signed(208 * 208), Number(208)]),
        ("gram_matrix", &[160, 160], &[32, 8], &[Out(Float, 160 * 160), signed(160 * 200), Number(160), Number(200)]),
        ("matrix_vector", &[2 * K], &[256], &[Out(Float, 2000), signed(2000 * 1000), signed(1000), Number(2000), Number(1000)]),
    ]),
    theme!("private_arrays", &[
        ("sha1_block", &[32 * K], &[64], &[Out(UInt, 5 * 32 * K), Bits(UInt, 16 * 32 * K)]),
        ("insertion_sort", &[8 * K], &[64], &[Out(Float, 24 * 8 * K), signed(24 * 8 * K), Number(24)]),
        ("median_filter", &[128, 128], &[16, 16], &[Out(UChar, 128 * 128), Bits(UChar, 128 * 128), Number(128)]),
        ("edit_distance", &[32 * K], &[128], &[Out(Int, 32 * K), Bits(UChar, 16 * 32 * K), Bits(UChar, 16), Number(16)]),
    ]),
    theme!("structs", &[
        ("cell_forces", &[32 * 128], &[128], &[Out(Float, 32 * 400), positive(32 * 400, 2.0), Number(9)]),
        ("box_overlaps", &[3 * K], &[128], &[Out(Float, 3000), positive(5 * 3000, 1.0), Local(20 * 128), Number(3000)]),
    ]),
    theme!("builtins", &[
        ("fourier_sum", &[8 * K], &[], &[Out(Float, 16 * K), signed(256), Number(256)]),
        ("fold_into_box", &[256 * K], &[], &[Out(Float, 256 * K), Reals(Float, 256 * K, -100.0, 100.0), Reals(Float, 256 * K, 1.0, 4.0)]),
        ("log_beta", &[64 * K], &[], &[Out(Float, 64 * K), Reals(Float, 64 * K, 0.1, 20.0), Reals(Float, 64 * K, 0.1, 20.0)]),
        ("tone_curve", &[128 * K], &[], &[Out(Float, 512 * K), positive(512 * K, 3.0)]),
        ("shade_points", &[8 * K], &[64], &[Out(Float, 32 * K), signed(32 * K), signed(32 * K), positive(4 * 8, 4.0), Number(8)]),
    ]),
    theme!("side_effects", &[
        ("count_outliers", &[512 * K], &[256], &[Out(Float, 512 * K), positive(512 * K, 50.0), Zeros(UInt, 1)]),
        ("histogram", &[16 * K], &[256], &[Zeros(UInt, 256), Bits(UChar, 512 * K), Number(512 * K)]),
        ("checked_input", &[512 * K], &[256], &[Out(Float, 512 * K), positive(512 * K, 50.0)]),
        ("cancellable", &[512 * K], &[256], &[Out(Float, 512 * K), positive(512 * K, 50.0), Zeros(Int, 1)]),
    ]),
    theme!("barriers", &[
        ("reduction", &[512 * K], &[256], &[Out(Float, 2 * K), positive(512 * K, 1.0), Local(4 * 256)]),
        ("scan_by_doubling", &[512 * K], &[256], &[Out(Int, 512 * K), Below(512 * K, 1000)]),
        ("scan_by_tree", &[128 * K], &[128], &[Out(Int, 256 * K), Below(256 * K, 1000), Local(4 * 256)]),
        ("bitonic_sort", &[64 * K], &[256], &[Out(UInt, 64 * K), Bits(UInt, 64 * K)]),
        ("transpose", &[1200, 1200], &[16, 16], &[Out(Float, 1200 * 1200), signed(1200 * 1200), Number(1200)]),
    ]),
    theme!("stencils", &[
        ("heat_step", &[1000, 1000], &[8, 8], &[Out(Float, 1000 * 1000), positive(1000 * 1000, 1.0), Number(1000)]),
        ("life_step", &[500, 500], &[10, 10], &[Out(UChar, 500 * 500), Bits(UChar, 500 * 500), Number(500)]),
        ("laplacian_3d", &[96, 96, 96], &[32, 4, 2], &[Out(Float, 96 * 96 * 96), signed(96 * 96 * 96), Number(96)]),
        ("convolution", &[208, 208], &[16, 16], &[Out(Float, 208 * 208), signed(208 * 208), signed(49), Number(208), Number(3)]),
    ]),
    theme!("vectors", &[
        ("float8_series", &[16 * K], &[64], &[Out(Float, 128 * K), signed(128 * K), signed(129), Number(128)]),
        ("uint8_scramble", &[16 * K], &[64], &[Out(UInt, 128 * K), Bits(UInt, 128 * K), Number(96)]),
        ("nv12_to_rgba", &[1280, 720], &[16, 16], &[Out(UChar, 4 * 1280 * 720), Bits(UChar, 1280 * 720), Bits(UChar, 1280 * 360), Number(1280)]),
        ("rgb_to_grey", &[1920 * 1080], &[256], &[Out(UChar, 1920 * 1080), Bits(UChar, 3 * 1920 * 1080), Number(1920 * 1080)]),
    ]),
    theme!("sub_groups", &[
        ("sub_group_dot", &[256 * K], &[128], &[Out(Int, 2 * K), Below(256 * K, 1000), Below(256 * K, 1000)]),
        ("sub_group_prefix", &[256 * K], &[128], &[Out(Int, 256 * K), Below(256 * K, 1000)]),
    ]),
    theme!("shuffles", &[
        ("row_maxima", &[128 * 64], &[64], &[Out(Float, 128 * 64), signed(128 * 64 * 128), Number(64), Number(128)]),
    ]),
    theme!("work_groups", &[
        ("softmax", &[512 * K], &[256], &[Out(Float, 512 * K), positive(512 * K, 8.0)]),
        ("split_by_bit", &[512 * K], &[256], &[Out(UInt, 512 * K), Bits(UInt, 512 * K)]),
    ]),
    theme!("irregular", &[
        ("sparse_product", &[64 * K], &[128], &[Out(Float, 64 * K), Ascending(64 * K + 1, 16), Below(K * K, 64 * K), signed(K * K), signed(64 * K)]),
        ("binary_search", &[64 * K], &[256], &[Out(Int, 64 * K), Ascending(64 * K, 16), Below(64 * K, 512 * K), Number(64 * K)]),
        ("nearest_centre", &[16 * K], &[256], &[Out(Int, 16 * K), signed(16 * K * 20), signed(16 * 20), Number(16), Number(20)]),
        ("match_lengths", &[512 * K], &[256], &[Out(UChar, 512 * K), Bits(UChar, 512 * K + 16), Bits(UChar, 16), Number(16)]),
    ]),
    theme!("transforms", &[
        ("fft_pass", &[512 * K], &[256], &[Out(Float, 2 * K * K), signed(2 * K * K), Number(64)]),
        ("block_transform", &[768, 768], &[8, 8], &[Out(Float, 768 * 768), signed(768 * 768), signed(64), Number(768)]),
    ]),
    theme!("doubles", &[
        ("kepler", &[64 * K], &[64], &[Out(Double, 64 * K), Reals(Double, 64 * K, 0.0, 6.25), Reals(Double, 64 * K, 0.0, 0.7)]),
        ("pair_energy", &[4 * K], &[128], &[Out(Double, 4 * K), Reals(Double, 16 * K, 0.0, 4.0), Below(48 * 4 * K, 4 * K), Number(48)]),
    ]),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_of_a_file_has_one_launch() {
        for Theme { name, source, launches } in THEMES {
            let heads = source.lines().filter_map(|line| line.strip_prefix("kernel void "));
            let defined = Vec::from_iter(heads.filter_map(|head| head.split('(').next()));
            assert_eq!(defined, Vec::from_iter(launches.iter().map(|launch| launch.0)), "{name}");
        }
    }
}
