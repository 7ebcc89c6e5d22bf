//! What a CPU needs for kernels that stock tools compile.

use clforge_catalog::{Kernel, ParameterKind, Target, abi};
use clforge_ir::{
    Builder, Function, Linkage, Module, Types, Value, add_function, attributes, by_value,
    parameter_attributes, parameters, signature, value_of,
};
use clforge_kernel_lib::Unit;

use super::{Cpu, call_sites, local_guard};
use crate::Error;
use crate::backend::Stock;
use crate::passes::{function, leading_to, linkage};
use crate::pipeline::Compilation;

impl Stock for Cpu {
    fn prepare_library(&self, library: &Module, _: &'static Target) -> Result<(), Error> {
        call_sites::keep_apart(library);
        local_guard::add_for_every_kernel(library)
    }

    /// Each launch function calls the loops of `support/stock_loops.c`, which also defines the hooks.
    fn add_launches(&self, c: &mut Compilation, _: bool) -> Result<(), Error> {
        let hooks = [abi::WAIT_HOOK, abi::ACTIVE_HOOK, abi::MAILBOXES_HOOK];
        let waiting =
            leading_to(&c.module, hooks.iter().filter_map(|it| c.module.get_function(it)));
        let waits = |kernel: &Kernel| Ok(waiting.contains(&function(&c.module, &kernel.name)?));
        let waits = c.kernels.iter().map(waits).collect::<Result<Vec<_>, Error>>()?;
        let loops = c.build.unit_bitcode(Unit::STOCK_LOOPS)?;
        clforge_ir::link(&c.module, clforge_ir::parse_bitcode(c.module.get_context(), &loops)?)?;
        // These stand for the C compiler's runtime library.
        clforge_ir::link_needed(&c.module, &c.build.unit_bitcode(Unit::HELPERS)?)?;
        linkage::hide_helpers(&c.module);

        let types = Types::of(&c.module);
        let (pointer, word) = (types.pointer(0), types.integer(64));
        let ty = types.integer(32).function(&[pointer, pointer, word, word, pointer]);
        let (run, switch) = (
            function(&c.module, "__clforge_run_stock_groups")?,
            (self.float_state)(c.options.flush_subnormals),
        );
        for (kernel, waits) in c.kernels.iter().zip(waits) {
            let own = [value_of(add_call(&c.module, kernel)?), word.constant(waits.into())];
            let launch = add_function(&c.module, &abi::launch_symbol(&kernel.name), ty);
            let build = Builder::in_new_block(launch, "");
            let saved = switch.enter(&build);
            let status = build.call_function(run, &[&parameters(launch)[..], &own].concat());
            switch.leave(&build, saved);
            build.ret(Some(status));
        }
        Ok(())
    }
}

/// Adds a `kernel_call`, which reads a kernel's arguments from their array.
fn add_call<'c>(module: &Module<'c>, kernel: &Kernel) -> Result<Function<'c>, Error> {
    let (types, callee) = (Types::of(module), function(module, &kernel.name)?);
    let pointer = types.pointer(0);
    let caller = add_function(module, "", types.void().function(&[pointer; 2]));
    caller.set_linkage(Linkage::Internal);
    for key in ["target-cpu", "target-features", "min-legal-vector-width"] {
        attributes(callee).string(key).inspect(|value| attributes(caller).set_string(key, value));
    }
    let (build, own) = (Builder::in_new_block(caller, ""), parameters(caller));
    let argument = |(index, ty): (usize, _)| -> Value<'c> {
        let address = build.load(pointer, build.offset(own[0], 8 * index));
        // An argument may have any alignment, and the call assumes that of its type.
        if let Some(ty) = by_value(callee, index) {
            let copy = build.variable(ty).aligned(abi::MAX_ALIGNMENT as u32);
            build.store(build.load(ty, address).aligned(1), copy);
            return copy;
        }
        match kernel.parameters[index].kind {
            ParameterKind::Local => {
                let offset = build.load(types.integer(64), address).aligned(1);
                build.cast_pointer(build.advance(own[1], offset), ty)
            }
            _ => build.load(ty, address).aligned(1),
        }
    };
    let arguments =
        Vec::from_iter(signature(callee).parameters().into_iter().enumerate().map(argument));
    let call = build.call_function(callee, &arguments).with_callee_convention();
    for index in 0..arguments.len() {
        parameter_attributes(call, index).copy_from(parameter_attributes(callee, index));
    }
    build.ret(None);
    Ok(caller)
}
