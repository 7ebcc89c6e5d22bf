//! The math builtins as C functions: their names, and their variants under the Vector Function ABI.

use std::sync::LazyLock;

use crate::{
    Catalog, Family, Mangling, Overload, Pointee, Pointer, Scalar, Space, Target, Type, Width,
    mangle,
};

/// What the names of `libclforge_math` start with.
pub const PREFIX: &str = "clforge_";
/// The function by which a shared object shows that clforge built it.
pub const VERSION_FUNCTION: &str = "clforge_math_version";

/// A math builtin in float or in double.
#[derive(Debug)]
pub struct Function {
    /// The scalar overload. A pointer among its parameters is private.
    pub overload: &'static Overload,
    /// The name as C would spell it, such as `sinf` or `lgammaf_r`.
    pub name: String,
    /// The floating-point type.
    pub real: Scalar,
    /// The types of the arguments.
    pub inputs: Vec<Scalar>,
    /// The type of the builtin's result, and then that of what it stores through a pointer.
    pub outputs: Vec<Scalar>,
}

impl Function {
    /// Every math builtin but `mad`, whose bits differ between targets, and `nan`, which computes nothing.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Function>> =
            LazyLock::new(|| Catalog::get().overloads().iter().filter_map(Function::of).collect());
        &ALL
    }

    fn of(overload: &'static Overload) -> Option<Self> {
        let (real, stem) = (overload.operand()?.scalar, overload.name.as_str());
        if !matches!(overload.family, Family::Math | Family::CrMath)
            || overload.width() != Width::One
            || !matches!(real, Scalar::Float | Scalar::Double)
            || stem == "mad"
        {
            return None;
        }
        let (mut inputs, mut outputs) = (Vec::new(), vec![overload.result.numeric()?.scalar]);
        for parameter in &overload.parameters {
            match parameter {
                Type::Numeric(ty) => inputs.push(ty.scalar),
                Type::Pointer(pointer) if pointer.space == Space::Private => {
                    outputs.push(parameter.element()?.scalar)
                }
                _ => return None,
            }
        }
        let suffix = if real == Scalar::Float { "f" } else { "" };
        let name = match stem.strip_suffix("_r") {
            Some(stem) => format!("{stem}{suffix}_r"),
            None => format!("{stem}{suffix}"),
        };
        Some(Self { overload, name, real, inputs, outputs })
    }

    /// The overload on vectors of this width.
    pub fn at(&self, width: Width) -> &'static Overload {
        let widen = |&ty: &Type| match (ty, ty.element().map(|each| each.scalar.by(width))) {
            (Type::Pointer(pointer), Some(wide)) => {
                Type::Pointer(Pointer { pointee: Pointee::Numeric(wide), ..pointer })
            }
            (_, wide) => wide.map_or(ty, Type::from),
        };
        let parameters = Vec::from_iter(self.overload.parameters.iter().map(widen));
        let symbol = mangle::mangle(Mangling::Spir, &self.overload.name, &parameters);
        Catalog::get().by_spir_name(&symbol).expect("a math builtin has every width")
    }

    /// Whether the C function stores all its results through pointers, as the C library's `sincos` does.
    pub fn stores_all(&self) -> bool {
        self.overload.plain_name() == "sincos"
    }

    /// Whether a C library's function of this name must give what OpenCL's builtin does. For the others, C leaves some
    /// of the integer results open.
    pub fn is_specified_alike(&self) -> bool {
        !self.outputs.contains(&Scalar::Int)
    }
}

/// One of the instruction sets of the Vector Function ABI.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VectorIsa {
    /// Its letter in a variant's name.
    pub letter: char,
    /// Clang's option for it, if it is beyond the baseline.
    pub option: Option<&'static str>,
    /// The size of a vector of floating-point numbers. `None` if vectors are scalable, and have a mask.
    pub bits: Option<u32>,
    /// The size of a register of integers or pointers. A longer vector of those is passed as several arguments.
    pub integer_bits: u32,
    /// The index in [`Library::targets`] of the target whose code serves it.
    pub level: usize,
}

/// A function for vectors of one instruction set.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// The instruction set.
    pub isa: VectorIsa,
    /// The number of lanes. For scalable vectors, it is the number in 128 bits.
    pub width: Width,
}

impl Variant {
    /// The variant's symbol, given that of the scalar function and the number of its parameters.
    pub fn symbol(self, scalar: &str, parameters: usize) -> String {
        let length = self.isa.bits.map_or("Mx".into(), |_| format!("N{}", self.width.lanes()));
        format!("_ZGV{}{length}{}_{scalar}", self.isa.letter, "v".repeat(parameters))
    }
}

/// The C library for one architecture.
#[derive(Debug, PartialEq)]
pub struct Library {
    /// The architecture, as a triple names it.
    pub name: &'static str,
    target_names: &'static [&'static str],
    /// The index in [`Self::targets`] of the target whose code serves the scalar functions.
    pub scalar_level: usize,
    /// The instruction sets of the variants.
    pub isas: &'static [VectorIsa],
    /// Whether compilers agree on the variants of a function that takes both a double and an int.
    has_mixed_variants: bool,
    /// The builtins that glibc's libmvec has.
    libmvec: &'static str,
    /// The versions of glibc's libmvec that a program may require.
    pub libmvec_versions: &'static [&'static str],
}

const fn isa(letter: char, option: Option<&'static str>, bits: u32, level: usize) -> VectorIsa {
    VectorIsa { letter, option, bits: Some(bits), integer_bits: bits, level }
}

/// The architectures that have a C library.
pub static LIBRARIES: [Library; 2] = [
    Library {
        name: "x86_64",
        target_names: &["x86-128", "x86-256", "x86-512"],
        scalar_level: 1,
        isas: &[
            isa('b', None, 128, 1),
            VectorIsa { integer_bits: 128, ..isa('c', Some("-mavx"), 256, 1) },
            isa('d', Some("-mavx2"), 256, 1),
            isa('e', Some("-mavx512f"), 512, 2),
        ],
        has_mixed_variants: true,
        libmvec: "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 exp10 expm1 hypot log log2 \
            log10 log1p pow sin sincos sinh tan tanh",
        libmvec_versions: &["2.22", "2.35"],
    },
    Library {
        name: "aarch64",
        target_names: &["aarch64"],
        scalar_level: 0,
        isas: &[
            isa('n', None, 64, 0),
            isa('n', None, 128, 0),
            VectorIsa { bits: None, ..isa('s', Some("-march=armv8-a+sve"), 128, 0) },
        ],
        has_mixed_variants: false,
        libmvec: "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt cos cosh cospi erf erfc exp \
            exp2 exp10 expm1 hypot log log2 log10 log1p pow sin sinh sinpi tan tanh tanpi",
        libmvec_versions: &["2.38", "2.39", "2.40", "2.41", "2.42"],
    },
];

impl Library {
    /// The library of an architecture, if it has one.
    pub fn named(name: &str) -> Option<&'static Self> {
        LIBRARIES.iter().find(|library| library.name == name)
    }

    /// The targets among whose code the library chooses when it runs. The narrowest is first.
    pub fn targets(&self) -> Vec<&'static Target> {
        self.target_names.iter().filter_map(|name| Target::named(name).ok()).collect()
    }

    /// The options of the instruction sets, each once. The first is the baseline's.
    pub fn options(&self) -> Vec<Option<&'static str>> {
        let mut all = Vec::from_iter(self.isas.iter().map(|isa| isa.option));
        all.dedup();
        all
    }

    /// A variant for each instruction set that holds at least two lanes of a type.
    pub fn variants_for(&self, real: Scalar) -> Vec<Variant> {
        let variant = |&isa: &VectorIsa| {
            let lanes = isa.bits.unwrap_or(128) / real.bits();
            Some(Variant { isa, width: Width::of(lanes as usize).filter(|_| lanes > 1)? })
        };
        self.isas.iter().filter_map(variant).collect()
    }

    /// The variants of a function. No compiler vectorises a call that stores through a pointer.
    pub fn variants(&self, function: &Function) -> Vec<Variant> {
        let is_mixed = function.inputs.iter().any(|ty| ty.size() != function.real.size());
        match function.outputs == [function.real] && (self.has_mixed_variants || !is_mixed) {
            true => self.variants_for(function.real),
            false => Vec::new(),
        }
    }

    /// The names that a function has in glibc's libmvec.
    pub fn names_in_libmvec(&self, function: &Function) -> Vec<String> {
        if !self.libmvec.split_ascii_whitespace().any(|name| name == function.overload.name) {
            return Vec::new();
        }
        // C23 has a second name for log1p, which glibc has vectorised on AArch64.
        let second = function.name.replace("log1p", "logp1");
        let has_second = second != function.name && self.name == "aarch64";
        [function.name.clone()].into_iter().chain(has_second.then_some(second)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn symbols(library: &str, name: &str) -> Vec<String> {
        let function = Function::all().iter().find(|function| function.name == name).unwrap();
        let variants = Library::named(library).unwrap().variants(function);
        variants.iter().map(|variant| variant.symbol(name, function.inputs.len())).collect()
    }

    #[test]
    fn variants_have_the_names_of_the_vector_function_abi() {
        assert_eq!(
            symbols("x86_64", "powf"),
            ["_ZGVbN4vv_powf", "_ZGVcN8vv_powf", "_ZGVdN8vv_powf", "_ZGVeN16vv_powf"]
        );
        assert_eq!(symbols("aarch64", "sinf"), ["_ZGVnN2v_sinf", "_ZGVnN4v_sinf", "_ZGVsMxv_sinf"]);
        assert_eq!(symbols("aarch64", "sin"), ["_ZGVnN2v_sin", "_ZGVsMxv_sin"]);
        assert_eq!(symbols("x86_64", "lgammaf_r"), [""; 0]);
    }
}
