//! The IR of the `__clg_` operations.

use clforge_catalog::Target;
use clforge_ir::{Error, Module, Type, name, signature};

/// The types of a result and of the operands.
type Signature = (&'static str, &'static [&'static str]);

const OF_DIMENSION: Signature = ("i64", &["i32"]);
const COUNT: Signature = ("i32", &[]);
const GENERIC: &[&str] = &["ptr addrspace(4)"];

/// Each operation that is one `llvm.spv` intrinsic.
const INTRINSICS: [(&str, &str, Signature); 19] = [
    ("global_id", "thread.id.i64", OF_DIMENSION),
    ("global_size", "global.size.i64", OF_DIMENSION),
    ("global_offset", "global.offset.i64", OF_DIMENSION),
    ("group_id", "group.id.i64", OF_DIMENSION),
    ("group_count", "num.workgroups.i64", OF_DIMENSION),
    ("local_id", "thread.id.in.group.i64", OF_DIMENSION),
    ("local_size", "workgroup.size.i64", OF_DIMENSION),
    ("lane", "subgroup.local.invocation.id", COUNT),
    ("sub_group_id", "subgroup.id", COUNT),
    ("sub_group_count", "num.subgroups", COUNT),
    ("sub_group_size", "subgroup.size", COUNT),
    ("max_sub_group_size", "subgroup.max.size", COUNT),
    ("all", "wave.all", ("i1", &["i1"])),
    ("any", "wave.any", ("i1", &["i1"])),
    ("ballot", "wave.ballot", ("<4 x i32>", &["i1"])),
    ("shuffle", "wave.readlane.i32", ("i32", &["i32", "i32"])),
    ("to_global", "generic.cast.to.ptr.explicit.p1", ("ptr addrspace(1)", GENERIC)),
    ("to_local", "generic.cast.to.ptr.explicit.p3", ("ptr addrspace(3)", GENERIC)),
    ("to_private", "generic.cast.to.ptr.explicit.p0", ("ptr", GENERIC)),
];

/// What the overloads of a read with a sampler are called, before the colour's type.
const SAMPLE: &str = "__clg_sample_";

pub(super) fn operations(library: &Module, _: &Target) -> Result<String, Error> {
    let mut text = String::new();
    for (operation, intrinsic, (result, types)) in INTRINSICS {
        let operands = numbered(types);
        text += &format!(
            "define spir_func {result} @__clg_{operation}({operands}) {{
               %result = call {result} @llvm.spv.{intrinsic}({operands})
               ret {result} %result
             }}\n"
        );
    }
    let reads = library.get_functions().filter(|&function| name(function).contains(SAMPLE));
    let mut declarations = std::collections::BTreeSet::new();
    for read in reads {
        let (symbol, ty) = (name(read), signature(read));
        let (definition, declared) = sample(&symbol, ty)
            .ok_or_else(|| Error(format!("{symbol} takes no image and sampler")))?;
        text += &definition;
        declarations.extend(declared);
    }
    Ok(text + &declarations.into_iter().collect::<String>())
}

fn numbered(types: &[&str]) -> String {
    types.iter().enumerate().map(|(n, ty)| format!("{ty} %x{n}")).collect::<Vec<_>>().join(", ")
}

/// Defines a read of the type `ty`: it joins the image and the sampler, and passes on the other operands. Also
/// declares those two instructions.
fn sample(symbol: &str, ty: Type) -> Option<(String, [String; 2])> {
    let [image, sampler, ref rest @ ..] = ty.parameters()[..] else { return None };
    (image.extension_name()? == "spirv.Image" && sampler.extension_name()? == "spirv.Sampler")
        .then_some(())?;
    let (result, joined) = (ty.result(), image.with_extension_name("spirv.SampledImage"));
    let rest = Vec::from_iter(rest.iter().map(Type::to_string));
    let operands = numbered(&Vec::from_iter(rest.iter().map(String::as_str)));

    let (length, tail) = symbol.strip_prefix("_Z")?.split_once(SAMPLE)?;
    let (color, mangled) = tail.split_at_checked(length.parse::<usize>().ok()? - SAMPLE.len())?;
    let (of_image, _) = mangled.split_once("11ocl_sampler")?;
    let join = format!("_Z20__spirv_SampledImage{of_image}11ocl_sampler");
    let read = format!("__spirv_ImageSampleExplicitLod_R{color}");
    let read = format!("_Z{}{read}{mangled}", read.len());
    let definition = format!(
        "define spir_func {result} @{symbol}({image} %image, {sampler} %sampler, {operands}) alwaysinline {{
           %joined = call spir_func {joined} @{join}({image} %image, {sampler} %sampler)
           %color = call spir_func {result} @{read}({joined} %joined, {operands})
           ret {result} %color
         }}\n"
    );
    // The consumer of a joined image must be in its block, so neither call may move.
    let declare = |result, symbol, first, others| {
        format!(
            "declare spir_func {result} @{symbol}({first}, {others}) convergent nomerge nounwind\n"
        )
    };
    Some((
        definition,
        [
            declare(joined, join, image, sampler.to_string()),
            declare(result, read, joined, rest.join(", ")),
        ],
    ))
}
