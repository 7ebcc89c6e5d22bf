//! Makes the SPIR-V library from which Mesa's OpenCL drivers take the builtins that they do not lower themselves.
//!
//! Mesa looks each up by its SPIR name, and compiles the whole library when it starts. So a math builtin on vectors calls
//! the scalar one for each lane, which keeps the library small. Mesa's drivers run the lanes one by one anyway.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;

use clforge_catalog::c_math::VERSION_FUNCTION;
use clforge_catalog::{Catalog, Family, Mangling, Overload, Scalar, Space, Type, Width};
use clforge_ir::{Machine, is_defined, name};
use clforge_kernel_lib::Unit;
use rspirv::spirv::{Decoration, Op};

use crate::frontend::calls::{self, list};
use crate::passes::{inline, linkage};
use crate::spirv_words::{Instruction, Words};
use crate::{Build, Error, Library, backend};

pub(super) const FILE: &str = "spirv64-mesa3d-.spv";

/// The builtins that Mesa looks for, beside the math builtins.
const OTHERS: &str = "async_work_group_strided_copy degrees distance fast_distance fast_length fast_normalize \
    half_rsqrt half_sqrt length mad_sat normalize radians rotate shuffle shuffle2 smoothstep step";
/// The math builtins that Mesa always lowers itself.
const LOWERED: &str =
    "ceil copysign fabs fdim floor fmax fmin mad maxmag minmag nan nextafter rint rsqrt sqrt trunc";

fn is_wanted(overload: &Overload) -> bool {
    let is_in = |names: &str| names.split_ascii_whitespace().any(|name| name == overload.name);
    let is_generic = |ty: &Type| matches!(ty, Type::Pointer(it) if it.space == Space::Generic);
    let is_math = overload.family == Family::Math && !is_in(LOWERED) && overload.is_uniform();
    (is_math || is_in(OTHERS)) && !overload.parameters.iter().any(is_generic)
}

/// The overloads that the library has.
pub(super) fn overloads() -> Vec<&'static Overload> {
    Catalog::get().in_scope().iter().filter(|overload| is_wanted(overload)).collect()
}

/// Defines a math builtin on vectors by calls of the scalar one.
fn write_by_lanes(text: &mut String, overload: &Overload, number: usize) {
    let stored = overload.parameters.iter().find(|ty| matches!(ty, Type::Pointer(_)));
    let stored = stored.and_then(|ty| ty.element());
    let head = format!("{} f{number}({})", overload.result, list(overload, true, "").join(", "));
    let _ = writeln!(text, "{head} __asm__(\"{}\");", overload.symbol(Mangling::Spir));
    let _ = writeln!(text, "{head} {{ {} y;", overload.result);
    stored.inspect(|ty| _ = writeln!(text, "{ty} all; {} one;", ty.scalar));
    for lane in 0..overload.width().lanes() {
        let argument = |(index, ty): (usize, &Type)| match ty {
            Type::Pointer(_) => {
                format!("(private {} *)&one", stored.map_or("", |ty| ty.scalar.name()))
            }
            _ => format!("x{index}.s{lane:x}"),
        };
        let arguments = Vec::from_iter(overload.parameters.iter().enumerate().map(argument));
        let _ = writeln!(text, "y.s{lane:x} = {}({});", overload.name, arguments.join(", "));
        stored.inspect(|_| _ = writeln!(text, "all.s{lane:x} = one;"));
    }
    stored.inspect(|_| _ = writeln!(text, "*x{} = all;", overload.parameters.len() - 1));
    *text += "return y; }\n";
}

pub(super) fn build(build: &Build) -> Result<Vec<u8>, Error> {
    let overloads = overloads();
    let (by_lanes, whole): (Vec<&Overload>, Vec<_>) = overloads
        .iter()
        .partition(|overload| overload.family == Family::Math && overload.width() != Width::One);
    let mut text = format!("int {VERSION_FUNCTION}(void) {{ return 1; }}\n");
    by_lanes.iter().enumerate().for_each(|(number, it)| write_by_lanes(&mut text, it, number));
    for (number, overload) in whole.iter().enumerate() {
        let symbol = overload.symbol(Mangling::Spir);
        calls::write_caller(&mut text, overload, &format!("caller{number}"), &symbol);
    }

    let (context, machine) = (clforge_ir::context(), Machine::new(build.target)?);
    let options = ["--target=spir64", "-Xclang", "-fdeclare-opencl-builtins"];
    let named_spaces = "-D__opencl_c_named_address_space_builtins=1";
    let library = calls::compile(&context, &[&options[..], &[named_spaces]].concat(), &text)?;
    machine.adopt(&library);
    // Mesa calls the library's fma for float where the hardware has none, so that must not itself be the instruction. For
    // double it multiplies and adds there, so no routine may use the instruction.
    let portable = Build { lower: false, ..build.clone() };
    let avoids_fma = |it: &&&Overload| {
        it.name == "fma" || it.result.element().is_some_and(|ty| ty.scalar == Scalar::Double)
    };
    for unit in BTreeSet::from_iter(whole.iter().filter(avoids_fma).filter_map(|it| Unit::of(it))) {
        clforge_ir::link_needed(&library, &portable.unit_bitcode(unit)?)?;
    }
    Library::Own.link(&library, build)?;

    let symbols = HashSet::<_>::from_iter(overloads.iter().map(|it| it.symbol(Mangling::Spir)));
    let is_exported = |symbol: &str| symbols.contains(symbol) || symbol == VERSION_FUNCTION;
    for function in library.get_functions().filter(|&it| is_defined(it) && is_exported(&name(it))) {
        function.set_linkage(clforge_ir::Linkage::External);
        inline::forbid(function);
    }
    linkage::keep_only(&library, &machine, is_exported)?;
    machine.claim_functions(&library);
    // Mesa has no generic address space.
    machine
        .run(&library, "function(sroa),always-inline,default<O2>,function(infer-address-spaces)")?;
    let mut words = Words::read(&backend::spirv::write_library(library, build.target)?)?;
    forbid_fast_math(&mut words);
    Ok(words.bytes())
}

/// Marks arithmetic and conversions as exact, as a library has no execution mode to say so. Mesa otherwise reassociates
/// sums, and drops a narrowing that is followed by a widening.
fn forbid_fast_math(module: &mut Words) {
    let is_arithmetic = |it: &&Instruction| {
        matches!(it.op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FConvert)
    };
    let ids = module.instructions.iter().filter(is_arithmetic).filter_map(Instruction::id);
    let none = |id| Instruction::new(Op::Decorate, [id, Decoration::FPFastMathMode as u32, 0]);
    module.insert(ids.map(none).collect(), |next| next.op.is_type());
}
