//! Holds the oracle to values worked out by hand, and to Rust's own casts.

use clforge_catalog::Conversion;
use clforge_catalog::Rounding::{self, Rte, Rtn, Rtp, Rtz};
use clforge_catalog::Scalar::{self, Char, Double, Float, Half, Int, Long, UChar, UInt, ULong};
use clforge_catalog::image::{Addressing, ChannelOrder, ChannelType, Filter, Layout, Sampler};
use clforge_oracle::image::{Image, written};
use clforge_oracle::{Function, Reference, convert};

fn bits(x: f32) -> u64 {
    x.to_bits().into()
}

fn reference(name: &str, arguments: &[f32]) -> Reference {
    Function::named(name, Float)
        .unwrap()
        .reference(&arguments.iter().map(|&x| bits(x)).collect::<Vec<_>>())
}

/// Bit patterns spread over all 64 bits.
fn patterns() -> impl Iterator<Item = u64> {
    (0..20_000_u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (n % 4 * 13))
}

#[test]
fn an_error_is_measured_from_the_unrounded_value() {
    // (1 + 2^-23) 1.25 lies a quarter of a step above 1.25 + 2^-23.
    let exact = reference("fma", &[1.0 + f32::EPSILON, 1.25, 0.0]);
    assert_eq!(exact.rounded, bits(1.25 + f32::EPSILON));
    assert_eq!(
        [-1, 0, 1].map(|step| exact.error(exact.rounded.wrapping_add_signed(step))),
        [1.25, 0.25, 0.75]
    );
}

#[test]
fn at_a_power_of_two_the_smaller_gap_counts() {
    let eight = reference("exp2", &[3.0]);
    assert_eq!([eight.error(bits(8.0) - 1), eight.error(bits(8.0) + 1)], [1.0, 2.0]);
    // Below the normal range the gap stays the same.
    assert_eq!(reference("exp2", &[-140.0]).error(512 + 3), 3.0);
    assert_eq!(reference("exp2", &[-151.0]).error(0), 0.25);
}

#[test]
fn infinity_stands_for_the_next_power_of_two() {
    let (infinity, largest) = (bits(f32::INFINITY), bits(f32::MAX));
    assert_eq!(reference("fma", &[f32::MAX, 1.0, 0.0]).error(infinity), 1.0);
    assert_eq!([infinity, largest].map(|got| reference("exp2", &[128.0]).error(got)), [0.0, 1.0]);
    assert_eq!(reference("exp", &[1e30]).error(infinity), 0.0);
    assert!(reference("exp", &[1e30]).error(largest) > 1e9);
    assert!(reference("exp", &[100.0]).error(bits(f32::NEG_INFINITY)) > 1e6);
    assert_eq!(reference("exp", &[f32::INFINITY]).error(largest), f64::INFINITY);
    assert_eq!(reference("exp", &[1.0]).error(bits(f32::NAN)), f64::INFINITY);
}

#[test]
fn special_values_are_prescribed() {
    for (name, arguments, result) in [
        ("sin", &[-0.0][..], -0.0),
        ("cos", &[0.0], 1.0),
        ("log", &[1.0], 0.0),
        ("log", &[-0.0], f32::NEG_INFINITY),
        ("log", &[-1.0], f32::NAN),
        ("pow", &[f32::NAN, 0.0], 1.0),
        ("pow", &[-1.0, f32::INFINITY], 1.0),
        ("pow", &[-0.0, -3.0], f32::NEG_INFINITY),
        ("pow", &[2.0, f32::NEG_INFINITY], 0.0),
        ("fma", &[1.0, -1.0, 1.0], 0.0),
        ("powr", &[0.0, 0.0], f32::NAN),
        ("powr", &[1.0, f32::NAN], f32::NAN),
        ("powr", &[-0.0, -3.0], f32::INFINITY),
        ("rsqrt", &[-0.0], f32::NEG_INFINITY),
        ("sinpi", &[-3.0], -0.0),
        ("cospi", &[-1.5], 0.0),
        ("tanpi", &[1.0], -0.0),
        ("tanpi", &[-1.0], 0.0),
        ("tanpi", &[1.5], f32::NEG_INFINITY),
    ] {
        let exact = reference(name, arguments);
        assert!(exact.prescribed && exact.is_rounded(bits(result)), "{name}{arguments:?}");
    }
    assert!(!reference("sin", &[1.0]).prescribed && !reference("exp", &[-1e30]).prescribed);
    assert!(reference("pow", &[-1e-30, 3.0]).is_zero_of_wrong_sign(0));
}

#[test]
fn the_exact_builtins_follow_the_specification() {
    let (nan, infinity, tiny) = (f32::NAN, f32::INFINITY, f32::from_bits(1));
    for (name, arguments, result) in [
        ("ceil", &[-0.5][..], -0.0),
        ("round", &[0.5_f32.next_down()], 0.0),
        ("round", &[-2.5], -3.0),
        ("rint", &[-2.5], -2.0),
        ("copysign", &[2.0, -nan], -2.0),
        ("fmax", &[nan, -1.0], -1.0),
        ("fmin", &[3.0, nan], 3.0),
        ("fmin", &[3.0, -4.0], -4.0),
        ("maxmag", &[3.0, -4.0], -4.0),
        ("maxmag", &[-3.0, 3.0], 3.0),
        ("minmag", &[3.0, -3.0], -3.0),
        ("fdim", &[infinity, infinity], 0.0),
        ("logb", &[-3.0 * tiny], -148.0),
        ("logb", &[-infinity], infinity),
        ("nextafter", &[0.0, -1.0], -tiny),
        ("nextafter", &[-tiny, 1.0], -0.0),
        ("nextafter", &[0.0, -0.0], -0.0),
        ("nextafter", &[-infinity, 0.0], f32::MIN),
    ] {
        let exact = reference(name, arguments);
        assert!(
            exact.is_rounded(bits(result)) && !exact.is_rounded(bits(-result)),
            "{name}{arguments:?}"
        );
    }
    assert!([0.0, -0.0].iter().all(|&zero| reference("fmin", &[0.0, -0.0]).is_rounded(bits(zero))));
    assert!(!reference("fmin", &[0.0, 0.0]).is_rounded(bits(-0.0)));
}

#[test]
fn halves_have_their_own_steps() {
    let half = |name, arguments: &[u64]| Function::named(name, Half).unwrap().reference(arguments);
    // e is 1391.76 steps of 2^-9.
    let e = half("exp", &[0x3c00]);
    assert!(e.rounded == 0x4170 && (e.error(0x4170) - 0.2397).abs() < 1e-4);
    assert_eq!([0x4c00, 0xce40, 0x7bff].map(|x| half("exp2", &[x]).rounded), [0x7c00, 0, 0x7c00]);
}

#[test]
fn a_result_is_rounded_once() {
    // A tie, but for an addend far below the oracle's own precision.
    let tiny = f32::from_bits(1);
    assert_eq!(reference("fma", &[4097.0, 4097.0, tiny]).rounded, bits(16_785_410.0));
    assert_eq!(reference("fma", &[4097.0, 4097.0, -tiny]).rounded, bits(16_785_408.0));
}

#[test]
fn estimates_agree_with_mpfr() {
    let names = "sin cos tan sinpi cospi tanpi sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 log10 log1p sqrt rsqrt";
    for name in names.split(' ') {
        let function = Function::named(name, Float).unwrap();
        let pairs = patterns()
            .map(|x| x & Float.mask())
            .filter_map(|x| Some((x, function.estimate(x)?, function.reference(&[x]))));
        let agreeing = pairs.inspect(|(x, estimate, exact)| {
            assert!(
                (estimate.error(exact.rounded) - exact.error(exact.rounded)).abs() < 1e-7,
                "{name} of {x:#x}"
            );
        });
        assert!(agreeing.count() > 19_000);
    }
}

fn converted(
    from: Scalar,
    to: Scalar,
    saturate: bool,
    rounding: Rounding,
    bits: u64,
) -> Option<u64> {
    convert(Conversion { from, to, saturate, rounding }, bits)
}

#[test]
fn conversions_agree_with_rusts_casts() {
    for x in patterns() {
        let double = f64::from_bits(x);
        let moderate = x as i64 as f64 / 1024.0;
        assert_eq!(converted(ULong, Float, false, Rte, x), Some(bits(x as f32)));
        assert_eq!(converted(Long, Double, false, Rte, x), Some((x as i64 as f64).to_bits()));
        assert_eq!(converted(Long, Char, false, Rtz, x), Some((x as u8).into()));
        assert_eq!(converted(Double, Long, true, Rtz, x), Some(double as i64 as u64));
        assert_eq!(
            converted(Double, Int, true, Rtn, moderate.to_bits()),
            Some((moderate.floor() as i32 as u32).into())
        );
        assert_eq!(
            converted(Double, UInt, true, Rte, moderate.to_bits()),
            Some((moderate.round_ties_even() as u32).into())
        );
        if !double.is_nan() {
            assert_eq!(converted(Double, Float, false, Rte, x), Some(bits(double as f32)));
        }
    }
}

#[test]
fn each_rounding_mode_goes_its_own_way() {
    let modes = |from, to, x| {
        [Rte, Rtz, Rtp, Rtn].map(|rounding| converted(from, to, false, rounding, x).unwrap())
    };
    assert_eq!(modes(Float, Half, bits(65_520.0)), [0x7c00, 0x7bff, 0x7c00, 0x7bff]);
    assert_eq!(modes(Float, Half, bits(-1e-10)), [0x8000, 0x8000, 0x8000, 0x8001]);
    assert_eq!(modes(Int, Half, 2049), [0x6800, 0x6800, 0x6801, 0x6800]);
    assert_eq!(modes(Float, Char, bits(-2.5)), [0xfe, 0xfe, 0xfe, 0xfd]);
    assert_eq!(converted(Float, UChar, false, Rtp, bits(-0.5)), Some(0));
    assert_eq!(converted(Float, UChar, false, Rtn, bits(-0.5)), None);
    assert_eq!(converted(Float, Int, false, Rtz, bits(f32::NAN)), None);
}

#[test]
fn the_sampler_follows_the_specifications_equations() {
    use Addressing::{Clamp, ClampToEdge, MirroredRepeat, Repeat};
    use Filter::{Linear, Nearest};
    // One row whose red channel is 10, 20, 30, 40.
    let channels: Vec<_> = [10.0, 20.0, 30.0, 40.0]
        .into_iter()
        .flat_map(|red| [red, 0.0, 0.0, 1.0].map(bits))
        .collect();
    let layout =
        Layout { width: 4, height: 1, order: ChannelOrder::Rgba, channel_type: ChannelType::Float };
    for (normalized, addressing, filter, s, red) in [
        (false, Addressing::None, Nearest, 2.99, Some(30.0)),
        (false, Addressing::None, Nearest, 4.0, None),
        (false, ClampToEdge, Nearest, -7.0, Some(10.0)),
        (false, Clamp, Nearest, 4.0, Some(0.0)),
        (false, Clamp, Linear, 0.0, Some(5.0)),
        (false, ClampToEdge, Linear, 1.75, Some(22.5)),
        (true, Repeat, Nearest, -0.1, Some(40.0)),
        (true, Repeat, Linear, 1.0, Some(25.0)),
        (true, MirroredRepeat, Nearest, 1.3, Some(30.0)),
        (true, MirroredRepeat, Linear, 1.0, Some(40.0)),
        (true, Repeat, Nearest, f32::NAN, None),
    ] {
        let sampler = Sampler { normalized, addressing, filter };
        let color = Image { layout, channels: &channels }.read(sampler, [s, 0.5]);
        assert_eq!(color.map(|color| color.values[0]), red, "{sampler} at {s}");
    }
    assert_eq!(
        [0.5, 2.0, -1.0, f32::NAN].map(|x| written(ChannelType::UnormInt8, bits(x))),
        [128, 255, 0, 0]
    );
}
