//! The types that builtins take and return. Each displays as OpenCL C spells it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::image::{Access, Shape};

/// An element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

use Scalar::*;

impl Scalar {
    /// Every element type.
    pub const ALL: [Self; 11] =
        [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double];
    /// The integer types.
    pub const INTEGERS: [Self; 8] = [Char, UChar, Short, UShort, Int, UInt, Long, ULong];
    /// The floating-point types.
    pub const FLOATS: [Self; 3] = [Half, Float, Double];

    /// The OpenCL C keyword.
    pub const fn name(self) -> &'static str {
        match self {
            Char => "char",
            UChar => "uchar",
            Short => "short",
            UShort => "ushort",
            Int => "int",
            UInt => "uint",
            Long => "long",
            ULong => "ulong",
            Half => "half",
            Float => "float",
            Double => "double",
        }
    }

    /// The size in bytes.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Char | UChar => 1,
            Short | UShort | Half => 2,
            Int | UInt | Float => 4,
            Long | ULong | Double => 8,
        }
    }

    /// The size in bits.
    #[inline]
    pub const fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    /// All ones, in the type's size.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// Whether this is half, float or double.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Half | Float | Double)
    }

    /// Whether the type has negative values.
    #[inline]
    pub const fn is_signed(self) -> bool {
        !matches!(self, UChar | UShort | UInt | ULong)
    }

    /// The significant bits of the type's values: for a floating-point type, the hidden bit counts.
    #[inline]
    pub const fn precision(self) -> u32 {
        match self {
            Half => 11,
            Float => 24,
            Double => 53,
            _ => self.bits() - self.is_signed() as u32,
        }
    }

    /// The signed integer type of the same size.
    pub const fn signed(self) -> Self {
        [Char, Short, Int, Long][self.size().ilog2() as usize]
    }

    /// The unsigned integer type of the same size.
    pub const fn unsigned(self) -> Self {
        [UChar, UShort, UInt, ULong][self.size().ilog2() as usize]
    }

    /// The scalar or vector type with this element.
    pub const fn by(self, width: Width) -> Numeric {
        Numeric { scalar: self, width }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The number of lanes. It displays as the suffix of a type's name, which is empty for a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Width {
    One = 1,
    Two = 2,
    Three = 3,
    Four = 4,
    Eight = 8,
    Sixteen = 16,
}

impl Width {
    /// Every width.
    pub const ALL: [Self; 6] =
        [Self::One, Self::Two, Self::Three, Self::Four, Self::Eight, Self::Sixteen];
    /// Every width but the scalar one.
    pub const VECTORS: [Self; 5] = [Self::Two, Self::Three, Self::Four, Self::Eight, Self::Sixteen];

    /// The width with this many lanes.
    pub fn of(lanes: usize) -> Option<Self> {
        Self::ALL.into_iter().find(|width| width.lanes() == lanes)
    }

    /// The lanes that hold values.
    pub const fn lanes(self) -> usize {
        self as usize
    }

    /// The lanes that a value takes in memory: four for a 3-vector.
    pub const fn slots(self) -> usize {
        self.lanes().next_power_of_two()
    }
}

impl fmt::Display for Width {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::One { Ok(()) } else { self.lanes().fmt(f) }
    }
}

/// A scalar or vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    /// The element type.
    pub scalar: Scalar,
    /// The number of elements.
    pub width: Width,
}

impl Numeric {
    /// Every scalar and vector type with one of these elements.
    pub fn all(scalars: &[Scalar]) -> impl Iterator<Item = Self> + '_ {
        scalars.iter().flat_map(|scalar| Width::ALL.map(|width| scalar.by(width)))
    }

    /// The type that OpenCL C calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all(&Scalar::ALL).find(|ty| ty.to_string() == name)
    }

    /// The size in bytes, padding included. It is also the alignment.
    #[inline]
    pub const fn size(self) -> usize {
        self.scalar.size() * self.width.slots()
    }

    /// The type with this width and another element type.
    pub const fn with(self, scalar: Scalar) -> Self {
        scalar.by(self.width)
    }
}

impl From<Scalar> for Numeric {
    fn from(scalar: Scalar) -> Self {
        scalar.by(Width::One)
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.scalar, self.width)
    }
}

/// A rounding mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To nearest, ties to even.
    Rte,
    /// Toward zero.
    Rtz,
    /// Toward positive infinity.
    Rtp,
    /// Toward negative infinity.
    Rtn,
}

impl Rounding {
    /// Every mode.
    pub const ALL: [Self; 4] = [Self::Rte, Self::Rtz, Self::Rtp, Self::Rtn];

    /// What the mode adds to a builtin's name.
    pub const fn suffix(self) -> &'static str {
        match self {
            Self::Rte => "_rte",
            Self::Rtz => "_rtz",
            Self::Rtp => "_rtp",
            Self::Rtn => "_rtn",
        }
    }

    /// The mode that a builtin's name ends in.
    pub fn of_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| name.ends_with(mode.suffix()))
    }
}

/// An address space. The discriminant is SPIR's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Space {
    Private = 0,
    Global = 1,
    Constant = 2,
    Local = 3,
    Generic = 4,
}

impl Space {
    /// Every address space.
    pub const ALL: [Self; 5] =
        [Self::Private, Self::Global, Self::Constant, Self::Local, Self::Generic];
    /// The spaces that a builtin can store to.
    pub const WRITABLE: [Self; 4] = [Self::Private, Self::Global, Self::Local, Self::Generic];

    /// The OpenCL C keyword.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Local => "local",
            Self::Generic => "generic",
        }
    }

    /// A pointer into this space.
    pub fn pointer(self, qualifier: Qualifier, pointee: impl Into<Pointee>) -> Type {
        Type::Pointer(Pointer { space: self, qualifier, pointee: pointee.into() })
    }
}

/// The qualifier of what a pointer points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Qualifier {
    Plain,
    Const,
    Volatile,
}

/// What a pointer points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Pointee {
    Void,
    Numeric(Numeric),
    Atomic(Scalar),
    Event,
}

impl<T: Into<Numeric>> From<T> for Pointee {
    fn from(ty: T) -> Self {
        Self::Numeric(ty.into())
    }
}

/// A pointer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Pointer {
    pub space: Space,
    pub qualifier: Qualifier,
    pub pointee: Pointee,
}

/// The type of a parameter or a result. `size_t` is `ulong`, as every target has 64-bit pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Type {
    Void,
    Bool,
    Numeric(Numeric),
    Pointer(Pointer),
    Image(Shape, Access),
    Sampler,
    Event,
    MemoryOrder,
    MemoryScope,
}

impl Type {
    /// The type, if it is a scalar or vector.
    pub const fn numeric(self) -> Option<Numeric> {
        if let Self::Numeric(ty) = self { Some(ty) } else { None }
    }

    /// The scalar or vector type that this is or points to, atomic or not.
    pub const fn element(self) -> Option<Numeric> {
        match self {
            Self::Pointer(Pointer { pointee: Pointee::Numeric(ty), .. }) => Some(ty),
            Self::Pointer(Pointer { pointee: Pointee::Atomic(scalar), .. }) => {
                Some(scalar.by(Width::One))
            }
            _ => self.numeric(),
        }
    }
}

impl<T: Into<Numeric>> From<T> for Type {
    fn from(ty: T) -> Self {
        Self::Numeric(ty.into())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Bool => f.write_str("bool"),
            Self::Numeric(ty) => ty.fmt(f),
            Self::Pointer(Pointer { space, qualifier, pointee }) => {
                let qualifier = match qualifier {
                    Qualifier::Plain => "",
                    Qualifier::Const => "const ",
                    Qualifier::Volatile => "volatile ",
                };
                write!(f, "{qualifier}{} ", space.name())?;
                match pointee {
                    Pointee::Void => f.write_str("void *"),
                    Pointee::Numeric(ty) => write!(f, "{ty} *"),
                    Pointee::Atomic(scalar) => write!(f, "atomic_{scalar} *"),
                    Pointee::Event => f.write_str("event_t *"),
                }
            }
            Self::Image(shape, access) => write!(f, "{} {}_t", access.name(), shape.name()),
            Self::Sampler => f.write_str("sampler_t"),
            Self::Event => f.write_str("event_t"),
            Self::MemoryOrder => f.write_str("memory_order"),
            Self::MemoryScope => f.write_str("memory_scope"),
        }
    }
}
