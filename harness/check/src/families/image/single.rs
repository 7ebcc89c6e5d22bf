//! Judges one call of an image builtin.

use clforge_catalog::image::Sampler;
use clforge_catalog::{Bound, Overload};
use clforge_oracle::image::{Image, encode, may_store};

use super::answer::{self, Answer};
use super::signature::{Operation, Signature};
use crate::families::assessment::Assessment;
use crate::values::{pack, unpack_canonical};

/// See [`crate::Call::assess`].
pub(in crate::families) fn assess(
    overload: &'static Overload,
    (image, sampler): (Image, Option<Sampler>),
    arguments: &[Vec<u64>],
    results: &[u64],
) -> Option<Vec<Assessment>> {
    let (signature, format) = (Signature::of(overload)?, image.layout.format);
    let padded =
        |lanes: &Vec<u64>| std::array::from_fn(|lane| lanes.get(lane).copied().unwrap_or(0));
    let (call, scalar) = (arguments.iter().map(padded).collect(), signature.value.scalar);
    let is_query = matches!(signature.operation, Operation::Query(_));
    // The specification leaves open what a builtin does with a format of another kind of colour.
    let kind = format.channel_type.color();
    let suits = is_query || kind == scalar || (kind.is_float() && scalar.is_float());
    if signature.operation == Operation::Write {
        let storage = format.channel_type.storage();
        if !suits {
            return Some(vec![Assessment::open(storage); results.len()]);
        }
        let (color, pixel) = (answer::color(&signature, &call)?, pack(storage.into(), results));
        let mut preferred = pixel.clone();
        encode(format, color, &mut preferred);
        let is_allowed = may_store(format, color, &preferred, &pixel);
        let step = if kind.is_float() { 0.6 } else { 0.0 };
        let word = |(right, &got)| Assessment {
            scalar: storage,
            right: Some(right),
            ulps: None,
            bound: if storage.is_float() { Bound::Ulp(1.0) } else { Bound::Absolute(step) },
            breach: (!is_allowed && got != right)
                .then(|| "the pixel is not what the write must leave".into()),
        };
        return Some(
            unpack_canonical(storage.into(), &preferred)
                .into_iter()
                .zip(results)
                .map(word)
                .collect(),
        );
    }
    let Some(answers) = answer::read(&signature, image, sampler, &call, None).filter(|_| suits)
    else {
        return Some(vec![Assessment::open(scalar); results.len()]);
    };
    let lane = |(answer, &bits): (Answer, &u64)| match answer.specified {
        f64::INFINITY => Assessment::open(scalar),
        tolerance => Assessment {
            scalar,
            right: Some(answer.right(scalar)),
            ulps: scalar.is_float().then(|| answer.ulps(scalar, bits)),
            bound: if tolerance == 0.0 {
                Bound::CorrectlyRounded
            } else {
                Bound::Absolute(tolerance)
            },
            breach: answer.breach(scalar, bits, tolerance),
        },
    };
    Some(answers.into_iter().zip(results).map(lane).collect())
}
