//! Which file defines each overload, and how clang compiles it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Mutex, PoisonError};

use clforge_catalog::{Catalog, Family, Numeric, Overload, Scalar, Target, Width};
use clforge_toolchain::{Error, FrontEnd, Input, Key};

use crate::Sources;

/// The math builtins of each file. Its float unit has the half overloads too.
const MATH: &[(&str, &[&str])] = &[
    (
        "math/inverse_trig.cl",
        &["acos", "acospi", "asin", "asinpi", "atan", "atan2", "atan2pi", "atanpi"],
    ),
    ("math/inverse_hyperbolic.cl", &["acosh", "asinh", "atanh"]),
    ("math/erf.cl", &["erf", "erfc"]),
    ("math/arithmetic.cl", &["fdim", "fma", "mad", "sqrt"]),
    ("math/exp.cl", &["exp", "exp2", "exp10", "expm1"]),
    ("math/exponent.cl", &["frexp", "ilogb", "ldexp", "logb"]),
    ("math/extremum.cl", &["fmax", "fmin", "maxmag", "minmag"]),
    ("math/bitwise.cl", &["copysign", "fabs", "nan", "nextafter"]),
    ("math/gamma.cl", &["lgamma", "lgamma_r", "tgamma"]),
    ("math/hyperbolic.cl", &["cosh", "sinh", "tanh"]),
    ("math/log.cl", &["log", "log2", "log10", "log1p"]),
    ("math/pow.cl", &["pow", "pown", "powr", "rootn"]),
    ("math/remainder.cl", &["fmod", "remainder", "remquo"]),
    ("math/roots.cl", &["cbrt", "hypot", "rsqrt"]),
    ("math/trig.cl", &["cos", "sin", "sincos", "tan"]),
    ("math/trig_pi.cl", &["cospi", "sinpi", "tanpi"]),
    ("math/rounding.cl", &["ceil", "floor", "fract", "modf", "rint", "round", "trunc"]),
];

/// The builtins of each file of the correctly rounded tier, without their prefix.
const CORRECTLY_ROUNDED: &[(&str, &[&str])] = &[
    ("cr/erf.cl", &["erf", "erfc"]),
    ("cr/exp.cl", &["cosh", "exp", "exp2", "exp10", "expm1", "sinh", "tanh"]),
    ("cr/gamma.cl", &["lgamma", "lgamma_r", "tgamma"]),
    (
        "cr/inverse_trig.cl",
        &["acos", "acospi", "asin", "asinpi", "atan", "atan2", "atan2pi", "atanpi"],
    ),
    ("cr/log.cl", &["acosh", "asinh", "atanh", "log", "log2", "log10", "log1p"]),
    ("cr/pow.cl", &["pow", "pown", "powr", "rootn"]),
    ("cr/roots.cl", &["cbrt", "hypot"]),
    ("math/roots.cl", &["rsqrt", "sqrt"]),
    ("cr/trig.cl", &["cos", "cospi", "sin", "sincos", "sinpi", "tan", "tanpi"]),
];

/// Clang runs no passes, so that lowering still finds each primitive as a function of its own.
const OPTIONS: &str = "-O2 -Xclang -disable-llvm-passes -emit-llvm -c -o - -fPIC -ffp-contract=off \
    -fno-strict-aliasing -fno-ident -Wall -Wextra -Werror -Wno-psabi -Wno-unused-function";
/// Masks are joined with `&` and `|` at every width, which clang would warn of for scalars.
const OPENCL_OPTIONS: &str = "-x cl -cl-std=CL3.0 -cl-no-stdinc -Xclang -cl-ext=+all -fno-convergent-functions \
    -cl-fp32-correctly-rounded-divide-sqrt -Wno-bitwise-conditional-parentheses -Wno-bitwise-instead-of-logical";
const C_OPTIONS: &str = "-x c -ffreestanding -fno-asynchronous-unwind-tables";

/// A compilation unit of the library: one source file, for one element type and width. Each is one run of clang.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unit {
    pub(crate) file: &'static str,
    element: Scalar,
    width: Width,
}

impl Unit {
    /// The functions that clang and LLVM call on a kernel's behalf.
    pub const HELPERS: Self = Self::new("support/helpers.cl", Scalar::Float.by(Width::One));
    /// `to_global`, `to_local` and `to_private`, which are not overloaded.
    pub const ADDRESSES: Self = Self::new("support/address.cl", Scalar::ULong.by(Width::One));
    /// What `printf` becomes. Only the compiler can pack its arguments, so it is no part of the library.
    pub const PRINT: Self = Self::new("support/print.cl", Scalar::ULong.by(Width::One));
    /// `printf` for a kernel that clang compiles for the target's own triple. Only `opencl.bc` has it.
    pub const STOCK_PRINT: Self = Self::new("support/stock_print.c", Scalar::ULong.by(Width::One));
    /// The C functions that LLVM calls in place of instructions that x86-64's baseline lacks. They too go into
    /// compiled programs alone.
    pub const LIBM: [Self; 2] = [
        Self::new("support/libm.cl", Scalar::Float.by(Width::One)),
        Self::new("support/libm.cl", Scalar::Double.by(Width::One)),
    ];
    /// The functions that LLVM calls to divide integers of 128 bits. They too go into compiled programs alone.
    pub const INT128: Self = Self::new("support/int128.c", Scalar::ULong.by(Width::One));
    /// The functions that LLVM calls for binary128 and bfloat16, and to convert integers of 128 bits.
    pub const SOFT_FLOAT: Self = Self::new("support/soft_float.c", Scalar::ULong.by(Width::One));
    /// The names of a vendor's own layer of builtins, on a target that has one.
    pub const VENDOR: Self = Self::new("vendor.cl", Scalar::Float.by(Width::Four));
    /// The loops over work-groups. They go into compiled programs, and are no part of the library.
    pub const GROUP_LOOPS: Self = Self::new("support/group_loops.c", Scalar::ULong.by(Width::One));
    /// The loops over work-groups, for vectorised kernels with barriers.
    pub const REGION_LOOPS: Self =
        Self::new("support/region_loops.c", Scalar::ULong.by(Width::One));
    /// The loops over work-groups and the scheduler of coroutines, for scalar kernels with barriers.
    pub const BARRIER_SCHEDULER: Self =
        Self::new("support/barrier_loops.c", Scalar::ULong.by(Width::One));

    /// The runtime for kernels that stock tools have compiled.
    pub const STOCK_LOOPS: Self = Self::new("support/stock_loops.c", Scalar::ULong.by(Width::One));

    const fn new(file: &'static str, ty: Numeric) -> Self {
        Self { file, element: ty.scalar, width: ty.width }
    }

    /// The unit that defines `overload`, if the library has it.
    pub fn of(overload: &Overload) -> Option<Self> {
        let (file, ty) = match overload.family {
            Family::Math | Family::CrMath => {
                let files = if overload.family == Family::Math { MATH } else { CORRECTLY_ROUNDED };
                let (file, _) =
                    files.iter().find(|(_, names)| names.contains(&overload.plain_name()))?;
                (*file, computed_in(overload)?)
            }
            Family::FastMath => ("fast.cl", computed_in(overload)?),
            Family::Common => ("common.cl", computed_in(overload)?),
            Family::Geometric => ("geometric.cl", computed_in(overload)?),
            Family::Convert => conversion(overload.operand()?, overload.result.numeric()?),
            Family::LoadStore => match overload.memory_access()? {
                access if access.conversion.from == access.conversion.to => {
                    ("memory/plain.cl", access.value)
                }
                access => ("memory/half.cl", access.value.with(Scalar::Float)),
            },
            Family::Image => {
                let file = if overload.is_own() { "image/extension.cl" } else { "image/image.cl" };
                (file, Scalar::Float.by(Width::Four))
            }
            Family::WorkItem => ("work_item.cl", Scalar::ULong.into()),
            _ => for_every_type(overload),
        };
        Some(Self::new(file, ty))
    }

    /// The units of the whole library.
    pub fn all() -> BTreeSet<Self> {
        Catalog::get()
            .overloads()
            .iter()
            .filter_map(Self::of)
            .chain([Self::HELPERS, Self::ADDRESSES])
            .collect()
    }

    /// The units of one target's library.
    pub fn all_for(sources: &Sources, target: &Target) -> BTreeSet<Self> {
        let overloads = Catalog::get().overloads().iter();
        let units =
            overloads.filter(|overload| target.lacks(overload).is_none()).filter_map(Self::of);
        let others = [Self::HELPERS, Self::ADDRESSES, Self::VENDOR];
        units.chain(others).filter(|unit| unit.exists(sources, target)).collect()
    }

    /// Whether the target has its file.
    pub fn exists(self, sources: &Sources, target: &Target) -> bool {
        sources.provides(self.file, target)
    }

    fn options(self, target: &Target) -> Vec<String> {
        let language = if self.file.ends_with(".c") { C_OPTIONS } else { OPENCL_OPTIONS };
        let common = OPTIONS
            .split(' ')
            .chain(language.split(' '))
            .chain(target.clang_options.iter().copied());
        let own = [
            format!("--target={}", target.triple),
            format!("-DELEMENT={}", self.element),
            format!("-DWIDTH={}", self.width.lanes()),
        ];
        common.map(String::from).chain(own).collect()
    }

    /// A hash of all that [`Self::compile`] depends on.
    pub fn key(self, sources: &Sources, target: &Target) -> Result<Key, Error> {
        // Each compilation of a kernel asks for the keys of its units, and the embedded sources never change.
        static KNOWN: Mutex<BTreeMap<(Unit, &str), Key>> = Mutex::new(BTreeMap::new());
        if !matches!(sources, Sources::Embedded) {
            return self.hash_inputs(sources, target);
        }
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match known.entry((self, target.name)) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => entry.insert(self.hash_inputs(sources, target)?).clone(),
        })
    }

    fn hash_inputs(self, sources: &Sources, target: &Target) -> Result<Key, Error> {
        let sources = sources
            .closure(self.file, target)?
            .into_iter()
            .flat_map(|(path, text)| [path, text.into_owned()]);
        Ok(Key::default()
            .with(&FrontEnd::find()?.version)
            .with(self.file)
            .with_all(self.options(target))
            .with_all(sources))
    }

    /// Unoptimised bitcode with the target's ABI and portable primitives.
    pub fn compile(self, sources: &Sources, target: &Target) -> Result<Vec<u8>, Error> {
        let closure = sources.closure(self.file, target)?;
        let files = closure.iter().map(|(path, text)| (path.into(), text.as_bytes())).collect();
        let text = format!("#include \"{}\"\n", self.file);
        let input = Input {
            text: text.as_bytes(),
            folder: FrontEnd::MEMORY_FOLDER.into(),
            files,
            ..Input::default()
        };
        let mut options = self.options(target);
        options.push(format!("-I{}", FrontEnd::MEMORY_FOLDER));
        Ok(FrontEnd::find()?.compile(options, &input)?.stdout)
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} for {}", self.file, self.element.by(self.width))
    }
}

/// The widest floating-point type of a signature, with float for half.
fn computed_in(overload: &Overload) -> Option<Numeric> {
    let ty = overload.floating_type()?;
    Some(if ty.scalar == Scalar::Half { ty.with(Scalar::Float) } else { ty })
}

/// The files that have all the types of a width. They see float as their element.
fn for_every_type(overload: &Overload) -> (&'static str, Numeric) {
    const BITS: [&str; 5] = ["bit_reverse", "clz", "ctz", "popcount", "rotate"];
    const MOVES: [&str; 3] = ["broadcast", "shuffle", "rotate"];
    let (name, mut width) = (overload.name.as_str(), overload.width());
    let file = match overload.family {
        Family::Integer if name.starts_with("dot") => {
            return ("integer/dot.cl", Scalar::Float.by(Width::Four));
        }
        Family::Integer if name.starts_with("amd_") => "integer/media.cl",
        Family::Integer if BITS.contains(&name) || name.starts_with("bitfield") => {
            "integer/bits.cl"
        }
        Family::Integer => "integer/arithmetic.cl",
        Family::Relational => match computed_in(overload).filter(|_| !name.ends_with("select")) {
            Some(ty) => return ("relational/compare.cl", ty),
            None => "relational/select.cl",
        },
        Family::Shuffle => {
            width = overload.result.numeric().map_or(width, |ty| ty.width);
            "relational/shuffle.cl"
        }
        _ if overload.is_image_block_access() => {
            return ("image/block.cl", Scalar::Float.by(Width::Four));
        }
        _ if overload.is_block_access() => "group/block.cl",
        _ if overload.is_clock() => return ("group/clock.cl", Scalar::Float.into()),
        Family::Atomic => "atomic/atomic.cl",
        Family::WorkGroup => "group/work_group.cl",
        _ if overload.family == Family::Synchronization
            || name.ends_with("barrier")
            || name == "wait_group_events" =>
        {
            "group/barrier.cl"
        }
        Family::AsyncCopy => "group/async.cl",
        _ if MOVES.iter().any(|word| name.contains(word)) => "group/broadcast.cl",
        Family::SubGroup => return ("group/sub_group.cl", Scalar::Float.into()),
        family => unreachable!("no file defines the family {}", family.name()),
    };
    (file, Scalar::Float.by(width))
}

fn conversion(from: Numeric, to: Numeric) -> (&'static str, Numeric) {
    let floating = match (from.scalar.is_float(), to.scalar.is_float()) {
        (false, false) => return ("convert/integer.cl", from),
        (true, true) => return ("convert/floating.cl", from.with(Scalar::Float)),
        (true, false) => from,
        (false, true) => to,
    };
    if floating.scalar == Scalar::Half {
        ("convert/half.cl", from.with(Scalar::Float))
    } else {
        ("convert/real.cl", floating)
    }
}
