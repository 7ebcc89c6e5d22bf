//! The kernel and the input layout shared by the builtins that work lane by lane: `out[i] = f(x[i], ...)` over flat
//! arrays.

use std::ops::Range;

use clforge_catalog::{Numeric, Overload, Scalar, Space, Type, Width};
use clforge_runtime::{Argument, NdRange};

use clforge_worker::Contents;

use crate::options::Check;
use crate::values::{literal, pack, show, unpack_canonical};

/// How many inputs a test gets, and how they divide into batches.
#[derive(Clone, Copy)]
pub(super) struct Coverage {
    /// Whether the inputs are all the bit patterns in order, and not samples.
    pub(super) exhaustive: bool,
    inputs: u64,
}

impl Coverage {
    /// Plans `samples` calls, or every input if that is no more or the check is exhaustive. `bits` is the total width
    /// of one call's arguments.
    pub(super) fn new(check: &Check, bits: u32, samples: usize) -> Self {
        let exhaustive = bits <= 32 && (check.exhaustive || 1 << bits <= samples);
        Self { exhaustive, inputs: if exhaustive { 1 << bits } else { samples as u64 } }
    }

    const BATCH: u64 = 1 << 17;

    pub(super) fn batches(self) -> u64 {
        self.inputs.div_ceil(Self::BATCH)
    }

    pub(super) fn span(self, batch: u64) -> Range<u64> {
        batch * Self::BATCH..self.inputs.min((batch + 1).saturating_mul(Self::BATCH))
    }
}

/// The work-group size. It is odd to leave a remainder after the vectorised loop, so that the scalar body runs too.
pub(super) const GROUP_SIZE: u64 = 509;

/// Shrinks the work-groups of a lane-by-lane kernel for a device that allows at most `most` work-items, as many GPUs
/// allow only 256. A kernel's limit may be below its device's, so the new size is small. Other ranges are unchanged.
pub(crate) fn with_groups_of_at_most(range: NdRange, most: u64) -> NdRange {
    match range.local {
        Some([GROUP_SIZE, 1, 1]) if most < GROUP_SIZE => {
            NdRange { local: Some([most.min(61), 1, 1]), ..range }
        }
        _ => range,
    }
}

/// The parameter list and the body of the kernel. What a builtin stores through a pointer ends up in
/// that parameter's buffer.
pub fn kernel(overload: &Overload, builtin: &str) -> String {
    let (mut parameters, mut arguments) = (String::new(), Vec::new());
    let (mut before, mut after) = (String::new(), String::new());
    for (index, &parameter) in overload.parameters.iter().enumerate() {
        let (Type::Pointer(pointer), Some(ty)) = (parameter, parameter.element()) else {
            parameters += &format!(", global const {parameter} *x{index}");
            arguments.push(format!("x{index}[i]"));
            continue;
        };
        parameters += &format!(", global {ty} *x{index}");
        let (declaration, place) = match pointer.space {
            Space::Global => (String::new(), format!("x{index}[i]")),
            Space::Local => (format!("local {ty} t[{GROUP_SIZE}];"), "t[get_local_id(0)]".into()),
            _ => (format!("{ty} t;"), "t".into()),
        };
        (before, after) = (declaration, format!("x{index}[i] = {place};"));
        arguments.push(format!("&{place}"));
    }
    format!(
        "(global {} *out{parameters}) {{ {before} size_t i = get_global_id(0); out[i] = {builtin}({}); {after} }}",
        overload.result,
        arguments.join(", ")
    )
}

/// The lanes of each argument of many calls.
pub(super) struct Lanes {
    pub(super) arguments: Vec<Scalar>,
    /// The types of one call's results. A batch's results list all the return values first, and then all the values
    /// stored through a pointer.
    pub(super) results: Vec<Numeric>,
    /// The lanes of each argument in one call, which are more than 1 for the geometric builtins.
    pub(super) lanes: usize,
    pub(super) columns: Vec<Vec<u64>>,
    /// Whether the calls are consecutive ones of an exhaustive sweep.
    pub(super) in_order: bool,
}

/// The origin of one value among a batch's results: which result of which call, and which lane.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) result: usize,
    pub(super) call: usize,
    pub(super) lane: usize,
}

impl Lanes {
    pub(super) fn calls(&self) -> usize {
        self.columns[0].len() / self.lanes
    }

    /// The indices of the lanes of one result.
    pub(super) fn span(&self, result: usize) -> Range<usize> {
        let length = self.calls() * self.results[0].width.lanes();
        result * length..(result + 1) * length
    }

    pub(super) fn place(&self, index: usize) -> Place {
        let (length, lanes) = (self.span(0).end, self.results[0].width.lanes());
        Place { result: index / length, call: index % length / lanes, lane: index % lanes }
    }

    pub(super) fn scalar(&self, index: usize) -> Scalar {
        self.results[self.place(index).result].scalar
    }

    /// The lanes of each argument in turn, for the call behind one result.
    pub(super) fn call(&self, index: usize) -> Vec<u64> {
        let first = self.place(index).call * self.lanes;
        self.columns.iter().flat_map(|column| &column[first..first + self.lanes]).copied().collect()
    }

    pub(super) fn launch(&self, overload: &Overload) -> (NdRange, Vec<Argument>) {
        let items = self.columns[0].len().div_ceil(overload.width().lanes());
        let buffer = |(index, parameter): (usize, Type)| {
            let ty = parameter.element()?;
            Some(match index.checked_sub(1).and_then(|index| self.columns.get(index)) {
                None => Argument::Output(items * ty.size()),
                // The worker can generate consecutive values itself, which is much quicker than sending them.
                Some(column) if self.in_order && index == 1 && ty.scalar.size() > 1 => {
                    Argument::Counting {
                        first: column[0] as u32,
                        count: items * ty.width.slots(),
                        is_padded: ty.width == Width::Three,
                        wide: ty.scalar.size() == 4,
                    }
                }
                Some(column) if ty.width.lanes() == overload.width().lanes() => {
                    Argument::input(pack(ty, column))
                }
                // This is a scalar argument of a vector overload, and its column repeats each value for every lane.
                Some(column) => Argument::input(pack(
                    ty,
                    &column.iter().copied().step_by(overload.width().lanes()).collect::<Vec<_>>(),
                )),
            })
        };
        let types = [overload.result].into_iter().chain(overload.parameters.iter().copied());
        let range = NdRange { local: Some([GROUP_SIZE, 1, 1]), ..NdRange::linear(items as u64) };
        (range, types.enumerate().filter_map(buffer).collect())
    }

    /// The outputs that hold the results, if the batch is part of a sweep.
    pub(super) fn contents(&self, overload: &Overload) -> Option<Vec<Contents>> {
        let stored =
            overload.parameters.get(self.columns.len()).map(|ty| (1 + self.columns.len(), ty));
        let each = |(argument, ty): (usize, &Type)| {
            Some(Contents::new(argument, ty.element()?, self.span(0).end))
        };
        [(0, &overload.result)]
            .into_iter()
            .chain(stored)
            .map(each)
            .collect::<Option<_>>()
            .filter(|_| self.in_order)
    }

    pub(super) fn results(&self, overload: &Overload, outputs: &[Vec<u8>]) -> Vec<u64> {
        let read = |ty: Numeric, bytes: &[u8]| {
            let mut lanes = unpack_canonical(ty, bytes);
            lanes.truncate(self.span(0).end);
            lanes
        };
        let mut results = overload.result.element().map_or(Vec::new(), |ty| read(ty, &outputs[0]));
        if let Some(ty) = overload.parameters.get(self.columns.len()).and_then(|&ty| ty.element()) {
            results.extend(read(ty, &outputs[1 + self.columns.len()]));
        }
        results
    }

    pub(super) fn arguments(&self, index: usize) -> String {
        let call = self.call(index);
        let argument = |(lanes, &scalar): (&[u64], &Scalar)| match lanes {
            [bits] => show(scalar, *bits),
            _ => vector(scalar, lanes),
        };
        call.chunks(self.lanes).zip(&self.arguments).map(argument).collect::<Vec<_>>().join(", ")
    }

    /// Formats a lane's arguments and those of the other lanes in its vector, as they may trigger the bug.
    pub(super) fn describe(&self, overload: &Overload, index: usize) -> String {
        let (Place { result, call, lane }, width) = (self.place(index), overload.width().lanes());
        let mut text = self.arguments(index);
        if self.lanes == 1 && width > 1 {
            let neighbours = call - call % width..self.calls().min(call - call % width + width);
            let columns = self.columns.iter().zip(&self.arguments);
            let vectors: Vec<_> = columns
                .map(|(column, &scalar)| vector(scalar, &column[neighbours.clone()]))
                .collect();
            text += &format!(", in lane {} of {}", call % width, vectors.join(", "));
        } else if self.results[0].width.lanes() > 1 {
            text += &format!(", in lane {lane} of the result");
        }
        text + if result == 0 { "" } else { ", in what it stores" }
    }
}

pub(super) fn vector(scalar: Scalar, lanes: &[u64]) -> String {
    format!("({})", lanes.iter().map(|&bits| literal(scalar, bits)).collect::<Vec<_>>().join(", "))
}
