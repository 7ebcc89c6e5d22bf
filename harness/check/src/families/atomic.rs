//! Tests the atomic builtins, with each work-item on an atomic object of its own. Contention between work-items is
//! covered by the case files of the device tests.

use clforge_catalog::{Overload, Scalar, Space, Type};
use clforge_oracle::float::Format;
use clforge_oracle::{Answer, combine};
use clforge_runtime::{Argument, NdRange};

use super::expected::{Expected, Fixed, describe_arguments};
use crate::claims::Claims;
use crate::families::test::{Batch, Test};
use crate::inputs::Inputs;
use crate::values::{pack, quieted};

const ITEMS: usize = 256;
const GROUP_SIZE: u64 = 64;
const OUTPUTS: [&str; 3] = ["the object", "the result", "the expected value"];

pub(super) struct Atomic {
    overload: &'static Overload,
    /// The operation's name, such as `add` or `compare_exchange_weak`.
    operation: &'static str,
    scalar: Scalar,
    seed: u64,
    claims: Claims,
}

impl Atomic {
    pub(super) fn new(overload: &'static Overload, seed: u64, claims: &Claims) -> Option<Self> {
        let operation = overload
            .name
            .split_once('_')?
            .1
            .trim_start_matches("fetch_")
            .trim_end_matches("_explicit");
        let atomic = Self {
            overload,
            operation,
            scalar: overload.parameters[0].element()?.scalar,
            seed,
            claims: claims.clone(),
        };
        atomic.outputs([0; 3]).map(|_| atomic)
    }

    /// The [`OUTPUTS`], from the object, the operand and the expected value.
    fn outputs(&self, [object, x, expected]: [u64; 3]) -> Option<[u64; 3]> {
        let scalar = self.scalar;
        let truth = |holds: bool| {
            if scalar.is_float() { Format::of(scalar).nearest(holds.into()) } else { holds.into() }
        };
        let swapped = if object == expected { x } else { object };
        let [new, result] = match self.operation {
            "load" => [object, object],
            "init" | "store" => [x, 0],
            "exchange" | "xchg" => [x, object],
            "cmpxchg" => [swapped, object],
            "compare_exchange_strong" | "compare_exchange_weak" => {
                return Some([swapped, truth(object == expected), object]);
            }
            "flag_test_and_set" => [1, object],
            "flag_clear" => [0, 0],
            "inc" => [combine("add", scalar, object, 1)?, object],
            "dec" => [combine("sub", scalar, object, 1)?, object],
            operation => [combine(operation, scalar, object, x)?, object],
        };
        Some([new, result, expected])
    }

    /// What each of the [`OUTPUTS`] must be for this library. Another library may return either of two zeros as the
    /// minimum or maximum, and may flush subnormal numbers.
    fn expected(&self, inputs @ [object, x, _]: [u64; 3]) -> Option<[Expected; 3]> {
        let (scalar, outputs) = (self.scalar, self.outputs(inputs)?);
        let mut expected = outputs.map(|bits| Expected::computed(scalar, Answer::Bits(bits)));
        if scalar.is_float()
            && !self.claims.own
            && ["min", "max", "add", "sub"].contains(&self.operation)
        {
            let are_zeros =
                (object | x) & !Format::of(scalar).sign() == 0 && self.operation.starts_with('m');
            if are_zeros
                || [object, x, outputs[0]]
                    .iter()
                    .any(|&bits| self.claims.flushed(scalar, bits) != bits)
            {
                expected[0] = Expected::Any;
            }
        }
        Some(expected)
    }
}

/// OpenCL C that declares `name`, a pointer to a `ty` in `space` that only this work-item uses.
fn place(name: &str, slot: usize, ty: Scalar, space: Space) -> String {
    let (local, global) = (format!("{name}_cells + get_local_id(0)"), format!("out + {slot}"));
    let address = match space {
        Space::Global => global,
        Space::Local => local,
        Space::Generic => format!("i % 2 ? (generic {ty} *)({local}) : (generic {ty} *)({global})"),
        _ => format!("&{name}_own"),
    };
    format!(
        "local {ty} {name}_cells[{GROUP_SIZE}]; {ty} {name}_own; {} {ty} *{name} = {address};",
        space.name()
    )
}

impl Test for Atomic {
    fn name(&self) -> String {
        self.overload.to_string()
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        let ty = self.scalar;
        let space = |index: usize| match overload.parameters.get(index) {
            Some(Type::Pointer(pointer)) => pointer.space,
            _ => Space::Private,
        };
        let argument = |(index, parameter): (usize, &Type)| match parameter {
            _ if index == 0 => format!("({parameter})object"),
            Type::Pointer(_) => "expected".into(),
            Type::MemoryOrder => "i % 4 < 2 ? memory_order_relaxed : memory_order_seq_cst".into(),
            Type::MemoryScope => "memory_scope_work_group".into(),
            _ if index == 1 && self.operation == "cmpxchg" => "*expected".into(),
            _ => "x[i]".into(),
        };
        let call = format!(
            "{builtin}({})",
            overload.parameters.iter().enumerate().map(argument).collect::<Vec<_>>().join(", ")
        );
        let statement = match overload.result {
            Type::Void => format!("{call};"),
            // A weak compare-exchange may fail spuriously, and then leaves the expected value unchanged.
            _ if self.operation.ends_with("weak") => {
                let bits = ty.unsigned();
                format!(
                    "for (int n = 0; n < 1000 && !result && as_{bits}(*expected) == as_{bits}(e[i]); n++) result = {call};"
                )
            }
            _ => format!("result = {call};"),
        };
        format!(
            "(global {ty} *out, global const {ty} *first, global const {ty} *x, global const {ty} *e) {{
               size_t i = get_global_id(0); out += 3 * i; {} {}
               {ty} result = 0; *object = first[i]; *expected = e[i]; {statement}
               out[0] = *object; out[1] = result; out[2] = *expected; }}",
            place("object", 0, ty, space(0)),
            place("expected", 2, ty, space(1)),
        )
    }

    fn batches(&self) -> u64 {
        1
    }

    fn batch(&self, _: u64) -> Box<dyn Batch + '_> {
        let scalar = self.scalar;
        let mut inputs = Inputs::new(self.seed, &self.name(), 0, scalar);
        let mut columns: Vec<Vec<_>> = (0..3)
            .map(|_| {
                inputs.with_edges(ITEMS).into_iter().map(|bits| quieted(scalar, bits)).collect()
            })
            .collect();
        if self.operation.starts_with("flag") {
            columns[0].fill_with(|| inputs.below(2) as u64);
        }
        // Half of the comparisons succeed.
        let either =
            |(&object, &other): (&u64, &u64)| if inputs.below(2) == 0 { object } else { other };
        columns[2] = columns[0].iter().zip(&columns[2]).map(either).collect();
        let outputs = (0..ITEMS)
            .filter_map(|item| self.expected([0, 1, 2].map(|index| columns[index][item])));
        let buffers = columns.iter().map(|column| Argument::input(pack(scalar.into(), column)));
        Box::new(Fixed {
            range: NdRange { local: Some([GROUP_SIZE, 1, 1]), ..NdRange::linear(ITEMS as u64) },
            arguments: [Argument::Output(3 * ITEMS * scalar.size())]
                .into_iter()
                .chain(buffers)
                .collect(),
            ty: scalar.into(),
            copies: false,
            expected: outputs.flatten().collect(),
            describe: Box::new(move |index| {
                let arguments = describe_arguments(&[scalar.into(); 3], &columns, index / 3);
                format!("object, operand and expected value {arguments}, in {}", OUTPUTS[index % 3])
            }),
        })
    }
}
