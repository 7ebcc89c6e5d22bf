//! What LLVM, which does not know GenISA's intrinsics, may do with a call of one.

use clforge_ir::{attribute, calls, name, remove_attribute};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::Module;

use super::{INTRINSIC, UNBOUND};

/// How the names start of those whose result depends only on their operands and on the work-item.
const PURE: &str = "ROUNDNE IEEE. rsq. ftof. ftoi. ftoui. itof. uitof. add. mul. fma. bfi bfrev ibfe ubfe dp4a. \
    simdLaneId getR0 getPayloadHeader getWorkDim getGlobalSize getLocal getEnqueuedLocalSize getPrintfBuffer \
    handle. get_ is_ sampleinfoptr";
/// The same for those that only read an image.
const READING: &str = "ldptr. ldmcsptr. ldmsptr. sampleLptr. sampleDptr.";

/// Values of the attribute `memory`, which has two bits for each kind of memory.
const NO_ACCESS: u64 = 0;
const READS_ANY: u64 = 0b01_0101;

/// Gives each its attributes, and one calling convention.
pub fn describe_intrinsics(module: &Module) {
    let context = module.get_context();
    let stem_of = |symbol: String| {
        symbol.strip_prefix(INTRINSIC).or(symbol.strip_prefix(UNBOUND)).map(String::from)
    };
    for function in module.get_functions() {
        let Some(stem) = stem_of(name(function)) else { continue };
        let add = |wanted| function.add_attribute(AttributeLoc::Function, wanted);
        let access = [(PURE, NO_ACCESS), (READING, READS_ANY)]
            .into_iter()
            .find(|(starts, _)| starts.split(' ').any(|start| stem.starts_with(start)));
        match access {
            Some((_, access)) => {
                remove_attribute(function, "convergent");
                add(context
                    .create_enum_attribute(Attribute::get_named_enum_kind_id("memory"), access));
                add(attribute(context, "willreturn"));
            }
            None => add(attribute(context, "convergent")),
        }
        add(attribute(context, "nounwind"));
        // One call in place of two would have a variable for an immediate or a binding.
        add(attribute(context, "nomerge"));
        function.set_call_conventions(LLVMCallConv::LLVMCCallConv as u32);
    }
    for (_, call) in module.get_functions().flat_map(calls) {
        if call.get_called_fn_value().map(name).and_then(stem_of).is_some() {
            call.set_call_convention(LLVMCallConv::LLVMCCallConv as u32);
            call.remove_enum_attribute(
                AttributeLoc::Function,
                Attribute::get_named_enum_kind_id("convergent"),
            );
        }
    }
}
