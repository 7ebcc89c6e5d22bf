//! A math library in machine code, such as glibc's libm and libmvec, SLEEF or Intel's SVML.
//!
//! Each of its functions stands for the overload of its width. A few lines of C define that builtin by a call:
//!
//! ```c
//! float8 builtin(float8 x0) __asm__("_Z7_cl_sinDv8_f") { return _ZGVdN8v_sinf(x0); }
//! ```

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use clforge_catalog::c_math::{Function, Library, PREFIX, VERSION_FUNCTION, Variant};
use clforge_catalog::{Extension, Mangling, Overload, Scalar, Target, Width};
use clforge_ir::{Context, Machine, Module};
use clforge_toolchain::{self as toolchain};
use object::{Architecture, Object, ObjectKind};

use super::imports;
use crate::frontend::calls;
use crate::shipping::scalable;
use crate::{Build, Error};

/// One way to compute an overload by a function of the library.
enum Call {
    /// The function has the overload's signature, or is C's `sincos`.
    Direct(String),
    /// The function takes vectors of so many lanes, and the first three are the overload's.
    Padded(String, usize),
    /// The function takes scalable vectors, and a mask.
    Scalable(String),
    /// The function takes a count and arrays.
    Array(String),
}

/// One or more shared objects for one architecture.
pub(super) struct SharedObjects {
    library: &'static Library,
    files: Vec<(PathBuf, HashSet<String>)>,
}

impl SharedObjects {
    pub(super) fn read(files: &[(&PathBuf, &Vec<u8>)]) -> Result<Self, Error> {
        let read = |path: &Path, bytes: &[u8]| {
            let refuse = |cause: String| Error::Mismatch(format!("{} {cause}", path.display()));
            let file = object::File::parse(bytes)
                .map_err(|cause| refuse(format!("is not valid ELF: {cause}")))?;
            if file.kind() != ObjectKind::Dynamic {
                return Err(refuse("is not a shared object: link it into one".into()));
            }
            let library = match file.architecture() {
                Architecture::X86_64 => Library::named("x86_64"),
                Architecture::Aarch64 => Library::named("aarch64"),
                _ => None,
            };
            let library =
                library.ok_or_else(|| refuse("is for neither x86-64 nor AArch64".into()))?;
            let path = std::path::absolute(path).map_err(toolchain::Error::io("find", path))?;
            Ok((library, (path, imports::exports(&file))))
        };
        let all = files.iter().map(|(path, bytes)| read(path, bytes));
        let (libraries, files): (Vec<_>, Vec<_>) = all.collect::<Result<_, Error>>()?;
        match libraries.iter().all(|&library| library == libraries[0]) {
            true => Ok(Self { library: libraries[0], files }),
            false => {
                Err(Error::Mismatch("the shared objects are for different architectures".into()))
            }
        }
    }

    /// The narrowest target of the architecture.
    pub(super) fn baseline(&self) -> &'static Target {
        self.library.targets()[0]
    }

    fn has(&self, symbol: &str) -> bool {
        self.files.iter().any(|(_, symbols)| symbols.contains(symbol))
    }

    pub(super) fn is_own(&self) -> bool {
        self.has(VERSION_FUNCTION)
    }

    /// The SPIR names of the overloads that some target of the architecture can compute by the library.
    pub(super) fn symbols(&self) -> BTreeSet<String> {
        let family =
            Vec::from_iter(Target::all().iter().filter(|it| it.baseline() == self.baseline()));
        let all =
            Function::all().iter().flat_map(|function| Width::ALL.map(|width| (function, width)));
        all.filter(|&(function, width)| {
            family.iter().any(|it| self.call(function, width, it).is_some())
        })
        .map(|(function, width)| function.at(width).symbol(Mangling::Spir))
        .collect()
    }

    /// The names that the function has in other libraries, for so many lanes. SLEEF's most accurate tier comes first.
    fn vendors_names(function: &Function, lanes: usize) -> Vec<String> {
        let (builtin, name) = (&function.overload.name, &function.name);
        let sleef = match lanes {
            1 => name.clone(),
            _ => format!("{builtin}{}{lanes}", &function.real.name()[..1]),
        };
        let tiers = ["_u05", "_u10", "_u15", ""].map(|tier| format!("Sleef_{sleef}{tier}"));
        tiers.into_iter().chain([format!("__svml_{name}{lanes}_ha")]).collect()
    }

    /// How a program for `isa` computes a function on one width.
    fn call(&self, function: &Function, width: Width, isa: &Target) -> Option<Call> {
        let (lanes, count, own) =
            (width.lanes(), function.inputs.len(), format!("{PREFIX}{}", function.name));
        let is_all_real =
            function.inputs.iter().chain(&function.outputs).all(|&ty| ty == function.real);
        let is_plain = is_all_real && function.outputs.len() == 1;
        // C's pown and rootn take a long long.
        let is_as_in_c =
            function.is_specified_alike() && (is_all_real || function.overload.name == "ldexp");
        let scalars = Vec::from_iter(
            [own.clone()].into_iter().chain(is_as_in_c.then(|| function.name.clone())),
        );
        let find = |names: Vec<String>| names.into_iter().find(|symbol| self.has(symbol));
        let of =
            |variant: &Variant| find(scalars.iter().map(|it| variant.symbol(it, count)).collect());
        let vendors =
            || find(Self::vendors_names(function, lanes)).filter(|_| is_plain).map(Call::Direct);
        if lanes == 1 {
            return find(scalars.clone()).map(Call::Direct).or_else(vendors);
        }

        let bits = lanes as u32 * function.real.bits();
        let mut variants = self.library.variants(function);
        variants.retain(|variant| match variant.isa.bits {
            Some(own) => own <= isa.register_bits,
            None => isa.has(Extension::Sve) && bits == isa.register_bits,
        });
        let from_variant = |variant: &Variant| match variant.isa.bits {
            None => of(variant).map(Call::Scalable),
            // The variant for AVX has the same width as that for AVX2, so it stands for three lanes.
            Some(all) if variant.isa.integer_bits < all => {
                let symbol = of(variant).filter(|_| lanes == 3 && is_plain)?;
                Some(Call::Padded(symbol, variant.width.lanes()))
            }
            Some(_) => of(variant).filter(|_| variant.width == width).map(Call::Direct),
        };
        let in_one_register =
            lanes != 3 && (128..=isa.register_bits).contains(&bits) && !isa.has(Extension::Sve);
        let array = || find(vec![format!("{own}_array")]).map(Call::Array);
        variants
            .iter()
            .find_map(from_variant)
            .or_else(|| vendors().filter(|_| in_one_register))
            .or_else(array)
    }

    /// Defines these overloads under their `_cl_` names.
    pub(super) fn builtins<'c>(
        &self,
        context: &'c Context,
        overloads: &[&Overload],
        build: &Build,
    ) -> Result<Module<'c>, Error> {
        let mut text = String::new();
        for scalar in [Scalar::Float, Scalar::Double, Scalar::Int] {
            for lanes in [2, 3, 4, 8, 16] {
                let _ = writeln!(
                    text,
                    "typedef {scalar} {scalar}{lanes} __attribute__((ext_vector_type({lanes})));"
                );
            }
            let _ = writeln!(text, "typedef {scalar} {scalar}1;");
        }
        for function in Function::all() {
            for width in
                Width::ALL.into_iter().filter(|&width| overloads.contains(&function.at(width)))
            {
                let call = self.call(function, width, build.isa).ok_or_else(|| Error::Lacks {
                    target: build.isa.name,
                    what: "way to call the library's function".into(),
                    reason: "its vectors are for other registers".into(),
                })?;
                write_builtin(&mut text, function, width, &call);
            }
        }
        let (module, machine) =
            (calls::compile_c(context, build.target, None, &text, &[])?, Machine::new(build.isa)?);
        self.files.iter().for_each(|(path, symbols)| imports::import(&module, path, symbols));
        machine.claim_functions(&module);
        machine.run(&module, "function(sroa)")?;
        Ok(module)
    }
}

fn write_builtin(text: &mut String, function: &Function, width: Width, call: &Call) {
    let (lanes, real, result) = (width.lanes(), function.real, function.outputs[0]);
    let each = |spell: &dyn Fn(usize, Scalar) -> String| {
        Vec::from_iter(function.inputs.iter().enumerate().map(|(index, &ty)| spell(index, ty)))
            .join(", ")
    };
    let stored = function.outputs.get(1).map(|ty| format!(", {ty}{lanes} *y1"));
    let (y1, stored) = (if stored.is_some() { ", y1" } else { "" }, stored.unwrap_or_default());
    let parameters = each(&|index, ty| format!("{ty}{lanes} x{index}")) + &stored;
    let (plain, id) = (each(&|index, _| format!("x{index}")), format!("{}{lanes}", function.name));
    let (symbol, prototype, body) = match call {
        Call::Direct(symbol) if function.stores_all() => (
            symbol,
            format!("void their_{id}({real}, {real} *, {real} *)"),
            format!("their_{id}(x0, &y, y1)"),
        ),
        Call::Direct(symbol) => (
            symbol,
            format!("{result}{lanes} their_{id}({parameters})"),
            format!("y = their_{id}({plain}{y1})"),
        ),
        Call::Padded(symbol, all) => (
            symbol,
            format!("{real}{all} their_{id}({})", each(&|_, ty| format!("{ty}{all}"))),
            format!(
                "y = their_{id}({}).xyz",
                each(&|index, _| format!("x{index}.{}", &"s01201201"[..=*all]))
            ),
        ),
        Call::Scalable(symbol) => (
            symbol,
            format!("{} their_{id}({}, __SVBool_t)", scalable(real), each(&|_, ty| scalable(ty))),
            format!(
                "int16 all = -1; *({} *)&y = their_{id}({}, *(__SVBool_t *)&all)",
                scalable(real),
                each(&|index, ty| format!("*({} *)&x{index}", scalable(ty)))
            ),
        ),
        Call::Array(symbol) => (
            symbol,
            format!(
                "void their_{id}(long{})",
                ", void *".repeat(function.inputs.len() + function.outputs.len())
            ),
            format!("their_{id}({lanes}, &y{y1}, {})", each(&|index, _| format!("&x{index}"))),
        ),
    };
    let (head, builtin) = (format!("{result}{lanes} our_{id}({parameters})"), function.at(width));
    let _ = writeln!(
        text,
        "{prototype} __asm__(\"{symbol}\");
        {head} __asm__(\"{}\");
        {head} {{ {result}{lanes} y; {body}; return y; }}",
        builtin.symbol(Mangling::Target)
    );
}
