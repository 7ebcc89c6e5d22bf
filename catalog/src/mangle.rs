//! Itanium name mangling, as clang applies it to OpenCL C.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::image::Access;
use crate::{Numeric, Pointee, Pointer, Qualifier, Scalar, Space, Type, Width};

/// Whose names to produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mangling {
    /// What a spir64 module calls: the builtin's own name, and numbered address spaces.
    Spir,
    /// What `builtins.bc` defines on a CPU: a `_cl_` prefix, and named address spaces.
    Target,
}

impl Mangling {
    /// What stands before the name of each builtin.
    pub const fn prefix(self) -> &'static str {
        match self {
            Self::Spir => "",
            Self::Target => "_cl_",
        }
    }

    const fn spaces(self) -> Spaces {
        match self {
            Self::Spir => Spaces::Spir,
            Self::Target => Spaces::Named,
        }
    }
}

/// How names spell address spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spaces {
    /// Address spaces have SPIR's numbers.
    Spir,
    /// Address spaces have names, as clang gives them on a CPU.
    Named,
    /// Address spaces have NVPTX's numbers. Private and generic pointers are spelled alike.
    Nvptx,
    /// Address spaces have AMDGPU's numbers.
    Amdgcn,
}

impl Spaces {
    /// The spelling of a GPU's triple, or `None` for any other triple. On a GPU, SPIR's generic number means the
    /// constant space.
    pub fn of_gpu(triple: &str) -> Option<Self> {
        match triple.split('-').next()? {
            "nvptx" | "nvptx64" => Some(Self::Nvptx),
            "amdgcn" => Some(Self::Amdgcn),
            _ => None,
        }
    }

    /// The address spaces whose pointers have only 32 bits. A spir64 module has laid its data out for 64.
    pub const fn narrow(self) -> &'static [u32] {
        match self {
            Self::Amdgcn => &[3, 5],
            Self::Spir | Self::Named | Self::Nvptx => &[],
        }
    }

    /// Whether LLVM's optimiser takes a function with a builtin's name for the vendor's own, and rewrites its calls.
    pub const fn has_known_builtins(self) -> bool {
        matches!(self, Self::Amdgcn)
    }

    /// How older compilers, which give the generic address space a number too, spell each named one. It is empty if
    /// they spelled them as today's do.
    pub const fn older_numbers(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Amdgcn => &[
                ("U9CLgeneric", "U3AS0"),
                ("U9CLprivate", "U3AS5"),
                ("U8CLglobal", "U3AS1"),
                ("U7CLlocal", "U3AS3"),
            ],
            Self::Spir | Self::Named | Self::Nvptx => &[],
        }
    }

    /// The spellings that a library for `triple` may use.
    pub fn of_triple(triple: &str) -> Vec<Self> {
        Self::of_gpu(triple)
            .map_or(vec![Self::Spir, Self::Named], |spaces| vec![spaces, Self::Named])
    }

    fn spell(self, space: Space) -> String {
        let number = match (self, space) {
            (Self::Named, _) => return format!("U{}CL{}", space.name().len() + 2, space.name()),
            (Self::Spir, _) => space as u8,
            (_, Space::Generic) => 0,
            (_, Space::Constant) => 4,
            (Self::Amdgcn, Space::Private) => 5,
            _ => space as u8,
        };
        if number == 0 { String::new() } else { format!("U3AS{number}") }
    }
}

/// How some library names its builtins.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Spelling {
    pub prefix: String,
    pub spaces: Spaces,
}

pub(crate) fn mangle(mangling: Mangling, name: &str, parameters: &[Type]) -> String {
    spell(mangling.prefix(), mangling.spaces(), name, parameters)
}

pub(crate) fn spell(prefix: &str, spaces: Spaces, name: &str, parameters: &[Type]) -> String {
    let mut mangler = Mangler { spaces, seen: Vec::new(), out: String::with_capacity(48) };
    let _ = write!(mangler.out, "_Z{}{prefix}{name}", prefix.len() + name.len());
    for &parameter in if parameters.is_empty() { &[Type::Void] } else { parameters } {
        mangler.ty(parameter);
    }
    mangler.out
}

/// A part of a signature that is spelled once, and by its number after that.
#[derive(PartialEq)]
enum Candidate {
    Type(Type),
    Qualified(Pointer),
    Atomic(Scalar),
}

struct Mangler {
    spaces: Spaces,
    seen: Vec<Candidate>,
    out: String,
}

impl Mangler {
    fn ty(&mut self, ty: Type) {
        let candidate = Candidate::Type(ty);
        match ty {
            Type::Void => self.out.push('v'),
            Type::Bool => self.out.push('b'),
            Type::Numeric(Numeric { scalar, width: Width::One }) => self.out.push_str(code(scalar)),
            Type::Numeric(Numeric { scalar, width }) => self.once(candidate, |m| {
                let _ = write!(m.out, "Dv{width}_{}", code(scalar));
            }),
            Type::Pointer(pointer) => self.once(candidate, |m| {
                m.out.push('P');
                m.once(Candidate::Qualified(pointer), |m| m.qualified(pointer));
            }),
            Type::Image(shape, access) => {
                let access = match access {
                    Access::ReadOnly => "ro",
                    Access::WriteOnly => "wo",
                    Access::ReadWrite => "rw",
                };
                self.named(candidate, &format!("ocl_{}_{access}", shape.name()));
            }
            Type::Sampler => self.named(candidate, "ocl_sampler"),
            Type::Event => self.named(candidate, "ocl_event"),
            Type::MemoryOrder => self.named(candidate, "memory_order"),
            Type::MemoryScope => self.named(candidate, "memory_scope"),
        }
    }

    fn qualified(&mut self, pointer: Pointer) {
        self.out += &self.spaces.spell(pointer.space);
        self.out += match pointer.qualifier {
            Qualifier::Plain => "",
            Qualifier::Const => "K",
            Qualifier::Volatile => "V",
        };
        match pointer.pointee {
            Pointee::Void => self.ty(Type::Void),
            Pointee::Numeric(ty) => self.ty(ty.into()),
            Pointee::Event => self.ty(Type::Event),
            Pointee::Atomic(scalar) => self.once(Candidate::Atomic(scalar), |m| {
                m.out += "U7_Atomic";
                m.out += code(scalar);
            }),
        }
    }

    fn named(&mut self, candidate: Candidate, name: &str) {
        self.once(candidate, |m| {
            let _ = write!(m.out, "{}{name}", name.len());
        });
    }

    fn once(&mut self, candidate: Candidate, spell: impl FnOnce(&mut Self)) {
        match self.seen.iter().position(|seen| *seen == candidate) {
            Some(0) => self.out += "S_",
            Some(index) => drop(write!(self.out, "S{}_", in_base_36(index - 1))),
            None => {
                spell(self);
                self.seen.push(candidate);
            }
        }
    }
}

fn in_base_36(number: usize) -> String {
    let last = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number % 36] as char;
    if number < 36 { last.into() } else { format!("{}{last}", in_base_36(number / 36)) }
}

const fn code(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Char => "c",
        Scalar::UChar => "h",
        Scalar::Short => "s",
        Scalar::UShort => "t",
        Scalar::Int => "i",
        Scalar::UInt => "j",
        Scalar::Long => "l",
        Scalar::ULong => "m",
        Scalar::Half => "Dh",
        Scalar::Float => "f",
        Scalar::Double => "d",
    }
}
