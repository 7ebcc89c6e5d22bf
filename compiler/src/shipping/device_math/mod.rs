//! Makes `libdevice.bc` and `ocml.bc`: a vendor's names for math functions, over the builtins.
//!
//! The catalog has the names that are simply a builtin. The vendor's file in this folder has the others, as OpenCL C.
//! Triton, XLA and HIP each bring their own LLVM, so the result is written in a form that earlier versions read.

use std::collections::BTreeSet;
use std::fmt::Write;

use clforge_catalog::{Catalog, DeviceMath, Target};
use clforge_ir::{Machine, Metadata, attributes, is_defined, name};

use super::MARK;
use crate::frontend::calls::{self, list};
use crate::passes::{inline, linkage, undefined};
use crate::{Error, backend};

fn source(vendor: DeviceMath) -> String {
    let mut text = String::from(match vendor {
        DeviceMath::Libdevice => include_str!("libdevice.cl"),
        DeviceMath::Ocml => include_str!("ocml.cl"),
    });
    for overload in Catalog::get().in_scope() {
        let Some(symbol) = vendor.symbol(overload) else { continue };
        let [typed, plain] = [true, false].map(|typed| list(overload, typed, "").join(", "));
        let (result, builtin) = (overload.result, &overload.name);
        let _ = writeln!(text, "{result} {symbol}({typed}) {{ return {builtin}({plain}); }}");
    }
    text
}

/// Builds the library over the target's `opencl.bc`. Returns its bitcode, and the names that it defines.
pub(super) fn build(
    vendor: DeviceMath,
    target: &'static Target,
    opencl: &[u8],
) -> Result<(Vec<u8>, BTreeSet<String>), Error> {
    let (context, machine) = (clforge_ir::context(), Machine::new(target)?);
    let library = calls::compile_for(&context, target, &source(vendor))?;
    machine.run(&library, "function(sroa,instcombine<no-verify-fixpoint>,simplifycfg)")?;
    backend::of(target).prepare_for_shipping(&library)?;
    let builtins = library.get_functions().filter(|&function| !is_defined(function));
    let builtins = Vec::from_iter(builtins.map(name).filter(|symbol| symbol.starts_with("_Z")));
    clforge_ir::link_needed(&library, opencl)?;
    undefined::check(&library, target)?;
    builtins.iter().filter_map(|symbol| library.get_function(symbol)).for_each(inline::force);

    let is_exported = |symbol: &str| symbol.starts_with(vendor.prefix());
    linkage::keep_only(&library, &machine, is_exported)?;
    machine.claim_functions(&library);
    machine.run(&library, "always-inline,function(sroa,early-cse),globaldce")?;
    let exported = Vec::from_iter(library.get_functions().filter(|&it| is_exported(&name(it))));
    for &function in &exported {
        attributes(function).add("alwaysinline");
    }
    let names = exported.into_iter().map(name).collect();
    clforge_ir::make_portable(&library);
    if Metadata::named(&library, MARK).is_empty() {
        Metadata::add_named(&library, MARK, &[Metadata::string(&library, target.name)]);
    }
    library.set_source_file_name(vendor.file());
    clforge_ir::verify(&library)?;
    Ok((clforge_ir::bitcode(&library), names))
}
