//! Checks the oracle against values that can be worked out on paper, and against Rust's own casts.

use clforge_catalog::Conversion;
use clforge_catalog::Rounding::{self, Rte, Rtn, Rtp, Rtz};
use clforge_catalog::Scalar::{self, Char, Double, Float, Half, Int, Long, UChar, UInt, ULong};
use clforge_oracle::{Function, Reference, Screen, convert};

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
    // (1 + 2^-23) 1.25 lies a quarter of an ULP above 1.25 + 2^-23.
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
        ("acospi", &[1.0], 0.0),
        ("atan2pi", &[-0.0, -0.0], -1.0),
        ("atan2pi", &[f32::INFINITY, f32::NEG_INFINITY], 0.75),
        ("hypot", &[f32::NAN, f32::NEG_INFINITY], f32::INFINITY),
        ("lgamma", &[2.0], 0.0),
        ("lgamma", &[-2.0], f32::INFINITY),
        ("tgamma", &[-0.0], f32::NEG_INFINITY),
        ("tgamma", &[-2.0], f32::NAN),
    ] {
        let exact = reference(name, arguments);
        assert!(exact.prescribed && exact.is_rounded(bits(result)), "{name}{arguments:?}");
    }
    assert!(!reference("sin", &[1.0]).prescribed && !reference("exp", &[-1e30]).prescribed);
    // These are exact, but neither C99 nor OpenCL names them.
    for (name, x) in [("erfc", 0.0), ("exp10", 0.0), ("acospi", 0.0), ("cbrt", 1.0)] {
        assert!(!reference(name, &[x]).prescribed, "{name}");
    }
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
        ("fract", &[-tiny], 1_f32.next_down()),
        ("fract", &[-infinity], -0.0),
        ("modf", &[-3.0], -0.0),
        ("frexp", &[-3.0 * tiny], -0.75),
        ("fmod", &[-6.0, 3.0], -0.0),
        ("remainder", &[7.0, 2.0], -1.0),
        ("sign", &[nan], 0.0),
        ("step", &[1.0, nan], 1.0),
        ("clamp", &[nan, 2.0, 3.0], 2.0),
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
fn half_errors_are_in_half_ulps() {
    let half = |name, arguments: &[u64]| Function::named(name, Half).unwrap().reference(arguments);
    // e is 1391.76 ULPs of 2^-9.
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

/// Checks the estimated errors against MPFR's, on blocks from all over the input range, with
/// results up to two ULPs from the correctly rounded ones.
fn screen_agrees_with_mpfr(name: &str, scalar: Scalar) {
    let (function, mut screen, mut accepted) =
        (Function::named(name, scalar).unwrap(), Screen::default(), 0);
    let blocks: Vec<_> = patterns().step_by(4).take(200).collect();
    for pattern in &blocks {
        let (first, second) =
            ((pattern >> 32) & scalar.mask() & !0xff, (pattern >> 8) & scalar.mask());
        let samples = [0, 1, 42, 128, 254].map(|index| {
            (index, function.reference(&[first + index as u64, second][..function.arity()]))
        });
        for step in [0, 1, -2] {
            let mut got = [0; Screen::LENGTH];
            samples.iter().for_each(|(index, exact)| {
                got[*index] = exact.rounded.wrapping_add_signed(step) & scalar.mask()
            });
            function.screen(0, [first, second], &got, &mut screen);
            for (index, exact) in &samples {
                let (estimated, error) = (screen.errors[*index], exact.error(got[*index]));
                let near_a_zero = name == "lgamma" && exact.value().abs() < 1e-3;
                assert!(
                    near_a_zero || estimated > error - Screen::MARGIN || estimated > 1e6,
                    "{name} at {first:#x} + {index}, {second:#x}"
                );
                assert!(screen.worst >= estimated);
                accepted += usize::from(step == 0 && estimated < 0.5 + Screen::MARGIN);
            }
        }
    }
    assert!(accepted > blocks.len() * 5 * 9 / 10, "{name}: {accepted}");
}

#[test]
fn an_estimate_never_understates_an_error_and_accepts_most_right_results() {
    let unary = "sin cos tan sinpi cospi tanpi sinh cosh tanh asin acos atan asinpi acospi atanpi asinh acosh atanh \
        exp exp2 exp10 expm1 log log2 log10 log1p sqrt rsqrt cbrt erf erfc tgamma lgamma degrees radians fract logb";
    for name in unary.split(' ') {
        screen_agrees_with_mpfr(name, Float);
        screen_agrees_with_mpfr(name, Half);
    }
    for name in ["atan2", "atan2pi", "hypot", "pow", "powr", "fmod", "nextafter"] {
        screen_agrees_with_mpfr(name, Half);
    }
}

#[test]
fn second_results_follow_the_specification() {
    let right = |name, arguments: &[f64], got: i32| {
        Function::named(name, Float).unwrap().right_integer(1, arguments, u64::from(got as u32))
            as i32
    };
    assert_eq!([0.0, -3.0, -0.5, -1.5].map(|x| right("lgamma_r", &[x], 7)), [0, 0, -1, 1]);
    assert_eq!([8.0, 0.0, f64::INFINITY, f64::NAN].map(|x| right("frexp", &[x], 7)), [4, 0, 0, 0]);
    // Seven bits of -301 and its sign are prescribed.
    assert_eq!(
        [-301, -45, 45, -46].map(|got| right("remquo", &[903.0, -3.0], got)),
        [-301, -45, -45, -45]
    );
    assert_eq!([right("remquo", &[5.0, 2.0], 0), right("remquo", &[1.0, 0.0], 128)], [2, 0]);
}

#[test]
fn mad_may_round_once_or_twice() {
    let exact = reference("mad", &[4097.0, 4097.0, -16_785_408.0]);
    assert_eq!([0.0, 1.0, 2.0].map(|got| exact.is_rounded(bits(got))), [true, true, false]);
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
fn each_rounding_mode_rounds_in_its_direction() {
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
