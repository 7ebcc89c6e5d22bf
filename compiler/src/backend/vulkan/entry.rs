//! Gives each kernel an entry point, which takes nothing and finds the arguments where the host has put them.
//!
//! ```llvm
//! define void @k.cl(ptr %buffer, i32 %n)   ; gets the caller
//! define void @__clforge_launch_k() "hlsl.shader"="compute"
//! ```

use clforge_catalog::image::Shape;
use clforge_catalog::vulkan::{self, ONLY_TYPED_BUFFERS};
use clforge_catalog::{Kernel, ParameterKind, abi};
use clforge_ir::Opcode::LLVMOr;
use clforge_ir::Predicate::LLVMIntNE;
use clforge_ir::{
    Builder, Function, Module, Types, Value, add_function, attributes, by_value, calls, name,
    signature,
};

use super::lacks;
use super::regions::Region;
use crate::Error;
use crate::passes::{function, own_function, reachable};
use crate::pipeline::Pass;

pub(super) const PASS: Pass = Pass::new("add-entry-points", |c| add_all(&c.module, &c.kernels));

/// How the names of the operations start that only a fragment shader has, and of those that it lacks.
const OF_PIXELS: [&str; 4] =
    ["llvm.spv.dd", "llvm.spv.discard", "llvm.spv.fwidth", "__spirv_BuiltInFragCoord"];
const OF_WORK_GROUPS: [&str; 5] = [
    "llvm.spv.flattened.thread.",
    "llvm.spv.group.",
    "llvm.spv.num.subgroups",
    "llvm.spv.subgroup.id",
    "llvm.spv.thread.",
];

pub(super) fn is_entry(symbol: &str) -> bool {
    symbol.starts_with(&abi::launch_symbol(""))
}

fn add_all(module: &Module, kernels: &[Kernel]) -> Result<(), Error> {
    kernels.iter().try_for_each(|kernel| add(module, kernel))?;
    for call in Vec::from_iter(module.get_functions().flat_map(calls)) {
        let callee = call.callee().unwrap_or_default();
        if callee == abi::WORK_ITEM_HOOK {
            call.erase(Some(Region::Block.variable(module)));
        } else if callee.starts_with("llvm.spv.resource.getpointer") {
            // An image is the address of its record already.
            call.erase(Some(call.operand(0)));
        }
    }
    // A derivative needs the neighbouring pixels, so it may not move into a branch.
    for operation in module.get_functions().filter(|&f| is_among(f, &OF_PIXELS)) {
        attributes(operation).add("convergent");
    }
    Ok(())
}

fn is_among(function: Function, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name(function).starts_with(prefix))
}

fn add(module: &Module, kernel: &Kernel) -> Result<(), Error> {
    let body = own_function(module, &kernel.name)?;
    let reached = reachable([body]);
    let uses = |prefixes| reached.iter().any(|&function| is_among(function, prefixes));
    let is_fragment = uses(&OF_PIXELS);
    let has_local_memory = kernel.local_size > 0
        || kernel.parameters.iter().any(|parameter| parameter.kind == ParameterKind::Local);
    if is_fragment && (uses(&OF_WORK_GROUPS) || has_local_memory) {
        return Err(lacks(
            format!("work-item functions, barriers or local memory in {}", kernel.name),
            "it calls a function of pixels, which makes it a fragment shader",
        ));
    }

    let entry = add_function(
        module,
        &abi::launch_symbol(&kernel.name),
        Types::of(module).void().function(&[]),
    );
    attributes(entry).add("convergent");
    attributes(entry).set_string("hlsl.shader", if is_fragment { "pixel" } else { "compute" });

    let build = Builder::in_new_block(entry, "");
    let [run, end] = [(); 2].map(|()| build.block());
    if is_fragment {
        build.jump(run);
    } else {
        attributes(entry).set_string("hlsl.numthreads", "1,1,1");
        let test = build.call_function(function(module, "__clforge_is_work_item")?, &[]);
        build.branch(build.compare(LLVMIntNE, test, test.ty().zero()), run, end);
    }
    build.enter(run);
    let arguments =
        (0..kernel.parameters.len()).map(|index| argument(module, &build, kernel, body, index));
    build.call_function(body, &arguments.collect::<Result<Vec<_>, _>>()?);
    build.jump(end);
    build.enter(end);
    build.ret(None);
    Ok(())
}

fn argument<'c>(
    module: &Module<'c>,
    build: &Builder<'c>,
    kernel: &Kernel,
    body: Function<'c>,
    index: usize,
) -> Result<Value<'c>, Error> {
    let (parameter, long) = (&kernel.parameters[index], |number| build.integer(64, number));
    let at = |region: Region, offset| build.offset(region.variable(module), offset);
    // What a host puts there is aligned to a word, whatever its type.
    let load = |ty, pointer| build.load(ty, pointer).aligned(4);
    let record = |word: usize| {
        let address = at(Region::Block, vulkan::record_offset(index) + 4 * word);
        build.resize(load(build.types().integer(32), address), 64, false)
    };
    Ok(match parameter.kind {
        ParameterKind::Buffer => {
            let region = Region::Buffer(index as u32);
            let address = build.binary(LLVMOr, long(region.start()), record(0));
            let is_null = build.compare(LLVMIntNE, record(1), long(0));
            region.pointer(build, build.select(is_null, long(0), address))
        }
        ParameterKind::Local => build.advance(Region::Local.variable(module), record(0)),
        ParameterKind::Image(Shape::D1Buffer) => {
            let region = Region::Image(index as u32);
            region.pointer(build, long(region.start()))
        }
        ParameterKind::Image(_) | ParameterKind::Sampler => {
            let what = format!("{}, which {} takes", parameter.type_name, kernel.name);
            return Err(lacks(what, ONLY_TYPED_BUFFERS));
        }
        ParameterKind::Value(_) => {
            let pointer = match vulkan::value_offsets(kernel)[index] {
                vulkan::Offset::Pushed(offset) => at(Region::PushConstants, offset),
                vulkan::Offset::InBlock(offset) => at(Region::Block, offset),
            };
            match by_value(body, index) {
                Some(_) => pointer,
                None => load(signature(body).parameters()[index], pointer),
            }
        }
    })
}
