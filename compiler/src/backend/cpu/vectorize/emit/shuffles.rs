//! Rearranges the elements of vectors.

use clforge_ir::Opcode::*;
use clforge_ir::{Builder, Type, Value};

fn length(x: Value) -> u32 {
    x.ty().lanes().unwrap_or(1)
}

/// The elements of a vector at some indices.
pub(super) fn select<'c>(
    build: &Builder<'c>,
    x: Value<'c>,
    indices: impl Iterator<Item = u32>,
) -> Value<'c> {
    build.shuffle(x, x.ty().poison(), indices)
}

/// Vectors of one type, one after another. Their number is rounded up to a power of two.
pub(super) fn join<'c>(build: &Builder<'c>, mut vectors: Vec<Value<'c>>) -> Value<'c> {
    while vectors.len() > 1 {
        let pair = |pair: &[Value<'c>]| {
            let second = pair.get(1).copied().unwrap_or(pair[0].ty().poison());
            build.shuffle(pair[0], second, 0..2 * length(pair[0]))
        };
        vectors = vectors.chunks(2).map(pair).collect();
    }
    vectors[0]
}

/// The first elements of all the vectors, then their second elements, and so on.
pub(super) fn interleave<'c>(build: &Builder<'c>, vectors: &[Value<'c>]) -> Value<'c> {
    let (count, width) = (vectors.len() as u32, length(vectors[0]));
    let order = (0..count * width).map(|at| at % count * width + at / count);
    select(build, join(build, vectors.into()), order)
}

/// Takes n vectors as the rows of square blocks that lie side by side, and transposes each block. n is a power of two.
/// A block of 128 bits takes only the shuffles that every CPU is quick at.
pub(super) fn transpose<'c>(build: &Builder<'c>, mut rows: Vec<Value<'c>>) -> Vec<Value<'c>> {
    let (n, width) = (rows.len() as u32, length(rows[0]));
    // Each round interleaves the upper rows with the lower ones.
    for _ in 0..n.ilog2() {
        let row = |index: u32| {
            let source = |at: u32| at % 2 * width + at / n * n + index % 2 * n / 2 + at % n / 2;
            let [upper, lower] = [0, n / 2].map(|start| rows[(start + index / 2) as usize]);
            build.shuffle(upper, lower, (0..width).map(source))
        };
        rows = (0..n).map(row).collect();
    }
    rows
}

/// Does a `bitcast` in each lane, given a vector for each component, and returns one for each component of `to`. The size
/// of one type's components must be a multiple of the other's.
pub(super) fn reinterpret<'c>(
    build: &Builder<'c>,
    components: &[Value<'c>],
    to: Type<'c>,
) -> Vec<Value<'c>> {
    let (from, width) = (components[0].ty(), length(components[0]));
    let [old, new] = [from, to].map(|ty| ty.bits().unwrap_or(64));
    let integers =
        components.iter().map(|&each| build.cast(LLVMBitCast, each, from.with_bits(old)));
    let shift = |opcode, x: Value<'c>, by: u32| build.binary(opcode, x, x.ty().constant(by.into()));
    let regrouped = if old >= new {
        let pieces = |x| {
            (0..old / new).map(move |at| build.resize(shift(LLVMLShr, x, at * new), new, false))
        };
        Vec::from_iter(integers.flat_map(pieces))
    } else {
        // One component that is poison must not spoil the others.
        let pack = |pieces: &[Value<'c>]| {
            (0..).zip(pieces).fold(from.with_bits(new).zero(), |packed, (at, &piece)| {
                let piece = build.resize(build.freeze(piece), new, false);
                build.binary(LLVMOr, packed, shift(LLVMShl, piece, at * old))
            })
        };
        Vec::from_iter(integers).chunks((new / old) as usize).map(pack).collect()
    };
    regrouped.into_iter().map(|x| build.cast(LLVMBitCast, x, to.element().vector(width))).collect()
}

/// Applies a function on vectors of `step` elements to the corresponding slices of its operands, and joins the results.
pub(super) fn in_slices<'c>(
    build: &Builder<'c>,
    operands: &[Value<'c>],
    step: u32,
    function: impl Fn(Vec<Value<'c>>) -> Value<'c>,
) -> Value<'c> {
    let width = length(operands[0]);
    let of_slice = |start: u32| {
        let slice = |&x| select(build, x, (start..start + step).map(|at| at % width));
        select(build, function(operands.iter().map(slice).collect()), 0..step.min(width))
    };
    join(build, (0..width).step_by(step as usize).map(of_slice).collect())
}
