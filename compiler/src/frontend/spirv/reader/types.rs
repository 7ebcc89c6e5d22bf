//! The LLVM types that SPIR-V's types become. Each displays as LLVM's text spells it.

use std::fmt;
use std::rc::Rc;

use clforge_catalog::image::{Access, Shape};
use clforge_catalog::{Numeric, Space, Type};
use rspirv::spirv::{Decoration, Dim, Op, StorageClass};

use super::{Outcome, Reader, Value};

/// The deepest nesting of arrays and structs, which is one of SPIR-V's universal limits.
const MAX_DEPTH: u32 = 255;

#[derive(Clone, PartialEq)]
pub(super) enum Ty {
    Void,
    /// An integer of so many bits. A Boolean has one.
    Integer(u32),
    Float(u32),
    Vector(Rc<Ty>, u32),
    Array(Rc<Ty>, u64),
    Struct(Rc<Struct>),
    Pointer(Space),
    Image(Shape, Access),
    Sampler,
    Event,
}

pub(super) struct Struct {
    id: u32,
    pub(super) fields: Vec<Ty>,
    pub(super) is_packed: bool,
    layout: Layout,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) size: u64,
    pub(super) alignment: u64,
    depth: u32,
}

pub(super) const BOOL: Ty = Ty::Integer(1);
pub(super) const INT: Ty = Ty::Integer(32);
pub(super) const LONG: Ty = Ty::Integer(64);

impl Ty {
    pub(super) fn value(&self, text: impl fmt::Display) -> Value {
        Value { ty: self.clone(), text: text.to_string().into() }
    }

    pub(super) fn zero(&self) -> Value {
        self.value(if let Self::Image(..) = self { "poison" } else { "zeroinitializer" })
    }

    /// A scalar constant, or a vector that has it in each lane.
    pub(super) fn splat(&self, text: impl fmt::Display) -> Value {
        match self {
            Self::Vector(element, _) => self.value(format_args!("splat ({element} {text})")),
            _ => self.value(text),
        }
    }

    /// The element type of a vector, and any other type itself.
    pub(super) fn element(&self) -> &Self {
        if let Self::Vector(element, _) = self { element } else { self }
    }

    pub(super) fn lanes(&self) -> u32 {
        if let Self::Vector(_, lanes) = *self { lanes } else { 1 }
    }

    /// A vector of this type, or this type itself for one lane.
    pub(super) fn by(&self, lanes: u32) -> Self {
        if lanes == 1 { self.clone() } else { Self::Vector(Rc::new(self.clone()), lanes) }
    }

    /// The bits of each lane, or 0 if the type has no numbers.
    pub(super) fn bits(&self) -> u32 {
        if let Self::Integer(bits) | Self::Float(bits) = *self.element() { bits } else { 0 }
    }

    pub(super) fn is_float(&self) -> bool {
        matches!(self.element(), Self::Float(_))
    }

    /// The type of a member of a composite.
    pub(super) fn member(&self, index: u64) -> Outcome<Self> {
        let member = match self {
            Self::Vector(element, _) | Self::Array(element, _) => Some(&**element),
            Self::Struct(it) => it.fields.get(index as usize),
            _ => None,
        };
        member.cloned().ok_or_else(|| format!("{self} has no member {index}"))
    }

    pub(super) fn layout(&self) -> Layout {
        let plain = |size: u64| Layout { size, alignment: size, depth: 0 };
        match self {
            Self::Integer(bits) | Self::Float(bits) => {
                plain(bits.div_ceil(8).next_power_of_two().into())
            }
            Self::Vector(element, lanes) => {
                plain(element.layout().size * u64::from(lanes.next_power_of_two()))
            }
            Self::Array(element, length) => {
                let Layout { size, alignment, depth } = element.layout();
                Layout { size: size.saturating_mul(*length), alignment, depth: depth + 1 }
            }
            Self::Struct(it) => it.layout,
            _ => plain(8),
        }
    }

    /// The name in OpenCL C of a scalar or vector type.
    pub(super) fn c_name(&self, is_unsigned: bool) -> Option<String> {
        let element = match *self.element() {
            Self::Integer(8) => "char",
            Self::Integer(16) => "short",
            Self::Integer(32) => "int",
            Self::Integer(64) => "long",
            Self::Float(16) => "half",
            Self::Float(32) => "float",
            Self::Float(64) => "double",
            _ => return None,
        };
        let sign = if is_unsigned && !self.is_float() { "u" } else { "" };
        Some(format!("{sign}{element}{}", self.width_suffix()))
    }

    /// What the number of lanes adds to the name of a type or a builtin.
    pub(super) fn width_suffix(&self) -> String {
        if let Self::Vector(_, lanes) = self { lanes.to_string() } else { String::new() }
    }
}

impl From<Type> for Ty {
    fn from(ty: Type) -> Self {
        match ty {
            Type::Void => Self::Void,
            Type::Bool => BOOL,
            Type::Numeric(Numeric { scalar, width }) => {
                let of = if scalar.is_float() { Self::Float } else { Self::Integer };
                of(scalar.bits()).by(width.lanes() as u32)
            }
            Type::Pointer(pointer) => Self::Pointer(pointer.space),
            Type::Image(shape, access) => Self::Image(shape, access),
            Type::Sampler => Self::Sampler,
            Type::Event => Self::Event,
            Type::MemoryOrder | Type::MemoryScope => INT,
        }
    }
}

/// The operands Dim, Depth, Arrayed and MS of an `OpTypeImage`.
fn image_operands(shape: Shape) -> [u32; 4] {
    let dim = if shape == Shape::D1Buffer {
        Dim::DimBuffer as u32
    } else {
        shape.dimensions() as u32 - 1
    };
    [dim, shape.is_depth().into(), shape.is_array().into(), shape.is_multisample().into()]
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Integer(bits) => write!(f, "i{bits}"),
            Self::Float(16) => f.write_str("half"),
            Self::Float(32) => f.write_str("float"),
            Self::Float(_) => f.write_str("double"),
            Self::Vector(element, lanes) => write!(f, "<{lanes} x {element}>"),
            Self::Array(element, length) => write!(f, "[{length} x {element}]"),
            Self::Struct(it) => write!(f, "%struct.{}", it.id),
            Self::Pointer(space) => write!(f, "ptr addrspace({})", *space as u32),
            &Self::Image(shape, access) => {
                let [dim, depth, arrayed, samples] = image_operands(shape);
                let access = access as u32;
                write!(
                    f,
                    "target(\"spirv.Image\", void, {dim}, {depth}, {arrayed}, {samples}, 0, 0, {access})"
                )
            }
            Self::Sampler => f.write_str("target(\"spirv.Sampler\")"),
            Self::Event => f.write_str("target(\"spirv.Event\")"),
        }
    }
}

pub(super) fn space_of(storage_class: u32) -> Outcome<Space> {
    use StorageClass::*;
    Ok(match StorageClass::from_u32(storage_class) {
        Some(Function | Input | CodeSectionINTEL) => Space::Private,
        Some(CrossWorkgroup | DeviceOnlyALTERA | HostOnlyALTERA) => Space::Global,
        Some(UniformConstant) => Space::Constant,
        Some(Workgroup) => Space::Local,
        Some(Generic) => Space::Generic,
        _ => return Err(format!("OpenCL has no storage class {storage_class}")),
    })
}

impl Reader<'_> {
    pub(super) fn ty(&self, id: u32) -> Outcome<Ty> {
        self.types.get(&id).cloned().ok_or_else(|| match self.index.definition(id) {
            Some((op, _)) => format!("the type `%{id} = Op{op:?}` is not supported here"),
            None => format!("%{id} is no type"),
        })
    }

    /// The type that a pointer's own type says that it points to.
    pub(super) fn pointee(&self, pointer: u32) -> Outcome<Ty> {
        self.ty(self.index.pointee_of(pointer)?)
    }

    /// Reads the declaration of a type. Gives `None` for one that no value can have, or that is not supported.
    pub(super) fn declare_type(
        &mut self,
        op: Op,
        id: u32,
        operands: &[u32],
    ) -> Outcome<Option<Ty>> {
        let ty = match (op, operands) {
            (Op::TypeVoid, _) => Ty::Void,
            (Op::TypeBool, _) => BOOL,
            (Op::TypeInt, &[bits @ 1..=128, _]) => Ty::Integer(bits),
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => Ty::Float(bits),
            (Op::TypeVector, &[element, lanes @ 2..=16]) => match self.ty(element)? {
                element @ (Ty::Integer(_) | Ty::Float(_)) => element.by(lanes),
                _ => return Ok(None),
            },
            (Op::TypeArray, &[element, length]) => {
                Ty::Array(self.ty(element)?.into(), self.index.required_number(length)?)
            }
            (Op::TypeRuntimeArray, &[element]) => Ty::Array(self.ty(element)?.into(), 0),
            (Op::TypeStruct, fields) => self.declare_struct(id, fields)?,
            (Op::TypeOpaque, _) => self.declare_struct(id, &[])?,
            (
                Op::TypePointer | Op::TypeForwardPointer | Op::TypeUntypedPointerKHR,
                &[class, ..],
            ) => Ty::Pointer(space_of(class)?),
            (Op::TypeImage, &[_, dim, depth, arrayed, samples, _, _, ref access @ ..]) => {
                let operands = [dim, depth & 1, arrayed, samples];
                let shape = Shape::ALL.into_iter().find(|&it| image_operands(it) == operands);
                let access = Access::ALL.get(*access.first().unwrap_or(&0) as usize);
                let (shape, &access) = shape.zip(access).ok_or("OpenCL has no such image")?;
                Ty::Image(shape, access)
            }
            // The value of a sampled image is the image, and its sampler is kept apart.
            (Op::TypeSampledImage, &[image]) => self.ty(image)?,
            (Op::TypeSampler, _) => Ty::Sampler,
            (Op::TypeEvent, _) => Ty::Event,
            _ => return Ok(None),
        };
        if ty.layout().depth > MAX_DEPTH {
            return Err(format!("the type is nested more than {MAX_DEPTH} deep"));
        }
        Ok(Some(ty))
    }

    fn declare_struct(&mut self, id: u32, fields: &[u32]) -> Outcome<Ty> {
        let fields = fields.iter().map(|&field| self.ty(field)).collect::<Outcome<Vec<_>>>()?;
        let is_packed = self.index.has(id, Decoration::CPacked);
        let pad =
            |size: u64, alignment| size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
        let mut layout = Layout { size: 0, alignment: 1, depth: 1 };
        for field in fields.iter().map(Ty::layout) {
            let alignment = if is_packed { 1 } else { field.alignment };
            layout = Layout {
                size: pad(layout.size, alignment).saturating_add(field.size),
                alignment: layout.alignment.max(alignment),
                depth: layout.depth.max(field.depth + 1),
            };
        }
        layout.size = pad(layout.size, layout.alignment);
        let members = super::emit::list(&fields);
        let [open, close] = if is_packed { ["<{", "}>"] } else { ["{", "}"] };
        let ty = Ty::Struct(Rc::new(Struct { id, fields, is_packed, layout }));
        self.out += &format!("{ty} = type {open} {members} {close}\n");
        Ok(ty)
    }
}
