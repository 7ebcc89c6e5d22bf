//! Classifies an image builtin: its operation, and the role of each numeric operand.

use clforge_catalog::image::Shape;
use clforge_catalog::{Numeric, Overload, Type};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Read,
    Write,
    /// A gather of the colour component with this index.
    Gather(usize),
    Query(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// Integer coordinates.
    Index,
    /// Float coordinates.
    Position,
    Direction,
    Face,
    Sample,
    Level,
    Lod,
    Gradient,
    Color,
}

/// The numeric operands of one call, each as the bits of its lanes.
pub(super) type Call = Vec<[u64; 4]>;

pub(super) struct Signature {
    pub(super) shape: Shape,
    pub(super) operation: Operation,
    pub(super) is_sampled: bool,
    /// Whether the layers are the faces of cubes.
    pub(super) is_cube: bool,
    /// Whether a coordinate picks a layer or a cube.
    pub(super) is_array: bool,
    pub(super) operands: Vec<(Role, Numeric)>,
    /// The type of the result, or of the colour that is written.
    pub(super) value: Numeric,
}

impl Signature {
    pub(super) fn of(overload: &'static Overload) -> Option<Self> {
        let [Type::Image(shape, _), ref rest @ ..] = overload.parameters[..] else { return None };
        let (name, numbers) =
            (&overload.name, Vec::from_iter(rest.iter().filter_map(|ty| ty.numeric())));
        let operation = match name.strip_prefix("clforge_gather4") {
            Some(component) => Operation::Gather("rgba".find(component)?),
            None if rest.is_empty() => Operation::Query(name),
            None if overload.result == Type::Void => Operation::Write,
            None => Operation::Read,
        };
        let is_cube = name.contains("cube");
        let role = |(index, ty): (usize, &Numeric)| match (index, ty.scalar.is_float()) {
            (0, true) if is_cube => Role::Direction,
            (0, true) => Role::Position,
            (0, false) => Role::Index,
            _ if operation == Operation::Write && index + 1 == numbers.len() => Role::Color,
            (_, true) if numbers.len() == 3 => Role::Gradient,
            (_, true) => Role::Lod,
            (1, false) if is_cube => Role::Face,
            _ if shape.is_multisample() => Role::Sample,
            _ => Role::Level,
        };
        Some(Self {
            shape,
            operation,
            is_sampled: rest.contains(&Type::Sampler),
            is_cube,
            is_array: if is_cube { name.contains("array") } else { shape.is_array() },
            operands: numbers.iter().enumerate().map(role).zip(numbers.iter().copied()).collect(),
            value: overload.result.numeric().or(numbers.last().copied())?,
        })
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.operands.iter().any(|operand| operand.0 == role)
    }

    /// The first operand of `call` that has this role.
    pub(super) fn find(&self, call: &Call, role: Role) -> Option<[u64; 4]> {
        self.operands.iter().position(|operand| operand.0 == role).map(|index| call[index])
    }
}
