//! Makes a library read a launch from the hardware, as a CUDA or HSA kernel does, in place of the work-item hook.
//!
//! ```llvm
//! %item = call ptr @__clforge_work_item()   ; becomes a variable, which is filled in and then split into registers
//! %item = alloca [22 x i64]
//! call void @describe_launch(ptr %item)
//! ```

use clforge_catalog::{Target, abi};
use clforge_ir::{
    Builder, Machine, Module, Types, attributes, calls, delete_function, instructions, value_of,
};

use crate::Error;
use crate::frontend::calls as front_end;
use crate::passes::{function, inline};

/// `source` is OpenCL C that defines `describe_launch`, which fills in a `clforge_work_item`.
pub(crate) fn replace_hook(
    library: &Module,
    target: &'static Target,
    source: &str,
) -> Result<(), Error> {
    let Some(hook) = library.get_function(abi::WORK_ITEM_HOOK) else { return Ok(()) };
    let (machine, text) = (Machine::new(target)?, [abi::HEADER, source].concat());
    let part = front_end::compile_for(library.get_context(), target, &text)?;
    machine.claim_functions(&part);
    machine.run(&part, "function(sroa,instcombine<no-verify-fixpoint>)")?;
    clforge_ir::link(library, part)?;
    let describe = function(library, "describe_launch")?;
    let ty = Types::of(library).integer(64).array(size_of::<abi::WorkItem>() / 8);

    for caller in library.get_functions() {
        let mut sites = calls(caller);
        sites.retain(|call| call.called_function() == Some(hook));
        if sites.is_empty() {
            continue;
        }
        let build = Builder::before(instructions(caller)[0]);
        let item = build.variable(ty);
        let address = build.cast_pointer(item, sites[0].ty());
        build.call_function(describe, &[item]).inline();
        sites.into_iter().for_each(|call| call.erase(Some(address)));
        machine
            .run_on(caller, "sroa,early-cse,instcombine<no-verify-fixpoint>,adce,simplifycfg")?;
        // A function that takes the dimension as an argument keeps the variable until that is known.
        let keeps_it =
            instructions(caller).iter().any(|it| it.is(&[clforge_ir::Opcode::LLVMAlloca]));
        if keeps_it && !attributes(caller).has("noinline") {
            inline::force(caller);
        }
    }
    [hook, describe].into_iter().filter(|&it| !value_of(it).is_used()).for_each(delete_function);
    Ok(())
}
