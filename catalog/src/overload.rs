//! Overloads, and the catalog that lists and finds them.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{
    Conversion, Mangling, Numeric, Pointee, Qualifier, Rounding, Scalar, Space, Spelling, Type,
    Width, declare, mangle,
};

/// A group of builtins, much as the specification's sections divide them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Family {
    Math,
    FastMath,
    CrMath,
    Common,
    Geometric,
    Integer,
    Relational,
    Shuffle,
    Convert,
    LoadStore,
    Image,
    WorkItem,
    Synchronization,
    AsyncCopy,
    Atomic,
    WorkGroup,
    SubGroup,
}

impl Family {
    /// Whether its builtins rest on what a runtime gives them, which no two libraries agree on.
    pub const fn needs_a_runtime(self) -> bool {
        use Family::*;
        matches!(self, Image | WorkItem | Synchronization | AsyncCopy | WorkGroup | SubGroup)
    }

    /// The name in patterns, tables and JSON.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Math => "math",
            Self::FastMath => "fast-math",
            Self::CrMath => "cr-math",
            Self::Common => "common",
            Self::Geometric => "geometric",
            Self::Integer => "integer",
            Self::Relational => "relational",
            Self::Shuffle => "shuffle",
            Self::Convert => "convert",
            Self::LoadStore => "load-store",
            Self::Image => "image",
            Self::WorkItem => "work-item",
            Self::Synchronization => "synchronization",
            Self::AsyncCopy => "async-copy",
            Self::Atomic => "atomic",
            Self::WorkGroup => "work-group",
            Self::SubGroup => "sub-group",
        }
    }
}

/// One signature of one builtin. It displays as `pow(float4, float4)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Overload {
    pub name: String,
    pub family: Family,
    pub result: Type,
    pub parameters: Vec<Type>,
}

/// What a vload or vstore builtin does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    /// Whether it stores.
    pub store: bool,
    /// The type of the value that it returns or takes.
    pub value: Numeric,
    /// From the type in memory to the value's for a load, and the reverse for a store.
    pub conversion: Conversion,
    /// The address space of its pointer.
    pub space: Space,
    /// Whether it is a `vloada_half` or `vstorea_half` form.
    pub aligned: bool,
}

impl MemoryAccess {
    /// The elements that one unit of the offset stands for.
    pub const fn stride(self) -> usize {
        if self.aligned { self.value.width.slots() } else { self.value.width.lanes() }
    }
}

impl Overload {
    /// The linker's name for this overload.
    pub fn symbol(&self, mangling: Mangling) -> String {
        mangle::mangle(mangling, &self.name, &self.parameters)
    }

    /// Another name that clang calls it by, if it has one, given its usual `symbol`. In the table of builtins that clang uses when it
    /// does not read `opencl-c.h`, the value of an `atomic_store` on half is an `atomic_half`.
    pub fn alias(&self, symbol: &str) -> Option<String> {
        let is_half = self.operand()?.scalar == Scalar::Half;
        (is_half && self.name.starts_with("atomic_store"))
            .then(|| symbol.replacen("_AtomicDhDh", "_AtomicDhS_", 1))
    }

    /// The linker's name in some other library.
    pub fn spelled(&self, spelling: &Spelling) -> String {
        mangle::spell(&spelling.prefix, spelling.spaces, &self.name, &self.parameters)
    }

    /// Whether it is clforge's own, and no part of OpenCL C.
    pub fn is_own(&self) -> bool {
        self.family == Family::CrMath || self.name.starts_with("clforge_")
    }

    /// Whether it is one of Intel's block reads and writes, of a buffer or of an image.
    pub fn is_block_access(&self) -> bool {
        self.name.starts_with("intel_sub_group_block_")
    }

    /// Whether it is a block read or write of an image.
    pub fn is_image_block_access(&self) -> bool {
        self.is_block_access() && matches!(self.parameters[0], Type::Image(..))
    }

    /// Whether it is one of the two copies of `cl_khr_extended_async_copies`.
    pub fn is_extended_copy(&self) -> bool {
        self.name.starts_with("async_work_group_copy_")
    }

    /// Whether it reads a clock of `cl_khr_kernel_clock`.
    pub fn is_clock(&self) -> bool {
        self.name.starts_with("clock_read")
    }

    /// The first scalar or vector among the parameters.
    pub fn operand(&self) -> Option<Numeric> {
        self.parameters.iter().find_map(|ty| ty.numeric())
    }

    /// The most lanes among the parameters, what they point to, and the result.
    pub fn width(&self) -> Width {
        let types = self.parameters.iter().chain([&self.result]).filter_map(|ty| ty.element());
        types.map(|ty| ty.width).max().unwrap_or(Width::One)
    }

    /// The widest floating-point type among the parameters and the result.
    pub fn floating_type(&self) -> Option<Numeric> {
        let types = self.parameters.iter().chain([&self.result]).filter_map(|ty| ty.numeric());
        types.filter(|ty| ty.scalar.is_float()).max_by_key(|ty| ty.width)
    }

    /// Whether its scalar and vector parameters all have one width, as in `pow(float4, float4)` and
    /// not in `fmax(float4, float)`.
    pub fn is_uniform(&self) -> bool {
        let mut types = self.parameters.iter().filter_map(|ty| ty.numeric());
        types.next().is_none_or(|first| types.all(|ty| ty.width == first.width))
    }

    /// What the overload converts, if it is a `convert_` builtin.
    pub fn conversion(&self) -> Option<Conversion> {
        if self.family != Family::Convert {
            return None;
        }
        let to = self.result.numeric()?.scalar;
        let default = if to.is_float() { Rounding::Rte } else { Rounding::Rtz };
        Some(Conversion {
            from: self.operand()?.scalar,
            to,
            saturate: self.name.contains("_sat"),
            rounding: Rounding::of_name(&self.name).unwrap_or(default),
        })
    }

    /// What the overload loads or stores, if it is a vload or vstore builtin.
    pub fn memory_access(&self) -> Option<MemoryAccess> {
        let (Family::LoadStore, Type::Pointer(pointer)) = (self.family, self.parameters.last()?)
        else {
            return None;
        };
        let Pointee::Numeric(Numeric { scalar: element, .. }) = pointer.pointee else {
            return None;
        };
        let store = self.result == Type::Void;
        let value = if store { self.operand()? } else { self.result.numeric()? };
        let (from, to) = if store { (value.scalar, element) } else { (element, value.scalar) };
        Some(MemoryAccess {
            store,
            value,
            conversion: Conversion::new(
                from,
                to,
                Rounding::of_name(&self.name).unwrap_or(Rounding::Rte),
            ),
            space: pointer.space,
            aligned: self.name.contains("a_half"),
        })
    }

    /// The overload of clforge's that may stand in for this one under `-cl-unsafe-math-optimizations`.
    /// Its promised bound is within the relaxed one, or it is the derived form that the specification
    /// names.
    pub fn relaxed(&self) -> Option<&'static Self> {
        const RELAXED: [&str; 10] =
            ["cos", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "sin", "tan"];
        let name =
            RELAXED.contains(&self.name.as_str()).then(|| format!("native_{}", self.name))?;
        Catalog::get().by_spir_name(&mangle::mangle(Mangling::Spir, &name, &self.parameters))
    }

    /// The overload of the correctly rounded tier that computes the same function, if there is one.
    pub fn correctly_rounded(&self) -> Option<&'static Self> {
        let name = format!("cr_{}", self.name);
        Catalog::get().by_spir_name(&mangle::mangle(Mangling::Spir, &name, &self.parameters))
    }

    /// The builtin's name without the `cr_` of the correctly rounded tier.
    pub fn plain_name(&self) -> &str {
        self.name.strip_prefix("cr_").unwrap_or(&self.name)
    }

    /// The overload that does to each of `width` lanes what this scalar one does to its arguments.
    pub fn widened(&self, width: Width) -> Option<&'static Self> {
        let widen = |ty: &Type| {
            ty.numeric().filter(|ty| ty.width == Width::One).map(|ty| ty.scalar.by(width).into())
        };
        let parameters = self.parameters.iter().map(widen).collect::<Option<Vec<Type>>>()?;
        let name = match self.family {
            Family::Math | Family::FastMath | Family::CrMath | Family::Common | Family::Integer => {
                self.name.clone()
            }
            Family::Convert => {
                self.name.replacen(&self.result.to_string(), &widen(&self.result)?.to_string(), 1)
            }
            _ => return None,
        };
        Catalog::get().by_spir_name(&mangle::mangle(Mangling::Spir, &name, &parameters))
    }
}

impl fmt::Display for Overload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(Type::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

/// Every overload in scope: those of OpenCL C and of its extensions, apart from what [`Catalog::OUT_OF_SCOPE`] lists.
/// And clforge's own builtins.
pub struct Catalog {
    overloads: Vec<Overload>,
}

impl Catalog {
    /// What clang declares and the library leaves out, with the reason.
    pub const OUT_OF_SCOPE: [(&str, &str); 4] = [
        ("pipes", "they need a runtime's own memory objects"),
        ("device-side enqueue", "it needs a runtime's own queues"),
        ("Intel's video motion estimation", "it is an interface to fixed-function hardware"),
        (
            "vendors' extensions but cl_amd_media_ops, cl_amd_media_ops2 and cl_intel_subgroups with its char, short and long forms",
            "they are not implemented",
        ),
    ];

    /// The builtins in scope that are not overloaded, under the symbols that clang calls.
    pub const UNMANGLED: [&str; 4] = ["printf", "__to_global", "__to_local", "__to_private"];

    /// The last three of those, each with its symbol. `builtins.bc` names them as if they were overloaded.
    pub fn casts() -> [(&'static str, Overload); 3] {
        let pointer = |space: Space| space.pointer(Qualifier::Plain, Pointee::Void);
        let [_, symbols @ ..] = Self::UNMANGLED;
        let spaces = [Space::Global, Space::Local, Space::Private];
        std::array::from_fn(|index| {
            let overload = Overload {
                name: format!("to_{}", spaces[index].name()),
                family: Family::Synchronization,
                result: pointer(spaces[index]),
                parameters: vec![pointer(Space::Generic)],
            };
            (symbols[index], overload)
        })
    }

    /// The catalog, built on first use.
    pub fn get() -> &'static Self {
        static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog { overloads: declare::all() });
        &CATALOG
    }

    /// The overloads in scope, family by family, and then clforge's own.
    pub fn overloads(&self) -> &[Overload] {
        &self.overloads
    }

    /// The overloads that are in scope, all of which a complete library has.
    pub fn in_scope(&self) -> &[Overload] {
        &self.overloads[..self.overloads.partition_point(|overload| !overload.is_own())]
    }

    /// The overload that a spir64 module calls by this symbol.
    pub fn by_spir_name(&self, symbol: &str) -> Option<&Overload> {
        static INDEX: LazyLock<Index> = LazyLock::new(|| index(Mangling::Spir));
        INDEX.get(symbol).copied()
    }

    /// The overload that has this [alias](Overload::alias).
    pub fn by_alias(&self, symbol: &str) -> Option<&Overload> {
        let overload = self.by_spir_name(&symbol.replacen("_AtomicDhS_", "_AtomicDhDh", 1))?;
        (overload.alias(&overload.symbol(Mangling::Spir))? == symbol).then_some(overload)
    }

    /// The overload that `builtins.bc` defines under this symbol.
    pub fn by_target_name(&self, symbol: &str) -> Option<&'static Overload> {
        static INDEX: LazyLock<Index> = LazyLock::new(|| index(Mangling::Target));
        INDEX.get(symbol).copied()
    }
}

type Index = HashMap<String, &'static Overload>;

/// The overloads by their symbols. Mangling them all is slow, and many processes look none up.
fn index(mangling: Mangling) -> Index {
    Catalog::get().overloads.iter().map(|overload| (overload.symbol(mangling), overload)).collect()
}
