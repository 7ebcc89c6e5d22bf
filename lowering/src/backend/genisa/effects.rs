//! What LLVM, which does not know GenISA's intrinsics, may do with a call of one.

use clforge_ir::{Module, attributes, calling_convention, calls, name};

use super::{INTRINSIC, UNBOUND};

/// How the names start of the intrinsics whose result depends only on their operands and on the work-item.
const PURE: &str = "ROUNDNE IEEE. rsq. ftof. ftoi. ftoui. itof. uitof. add. mul. fma. bfi bfrev ibfe ubfe dp4a. \
    simdLaneId getR0 getPayloadHeader getWorkDim getGlobalSize getLocal getEnqueuedLocalSize getPrintfBuffer \
    handle. get_ is_ sampleinfoptr";
/// How the names start of the intrinsics that only read an image.
const READING: &str = "ldptr. ldmcsptr. ldmsptr. sampleLptr. sampleDptr.";

/// Values of the attribute `memory`, which has two bits for each kind of memory.
const NO_ACCESS: u64 = 0;
const READS_ANY: u64 = 0b01_0101;

/// Gives each of GenISA's intrinsics its attributes, and gives it and its calls the default calling convention.
pub fn describe_intrinsics(module: &Module) {
    let stem_of = |symbol: String| {
        symbol.strip_prefix(INTRINSIC).or(symbol.strip_prefix(UNBOUND)).map(String::from)
    };
    for function in module.get_functions() {
        let Some(stem) = stem_of(name(function)) else { continue };
        let attributes = attributes(function);
        let access = [(PURE, NO_ACCESS), (READING, READS_ANY)]
            .into_iter()
            .find(|(starts, _)| starts.split(' ').any(|start| stem.starts_with(start)));
        match access {
            Some((_, access)) => {
                attributes.remove("convergent");
                attributes.set_number("memory", access);
                attributes.add("willreturn");
            }
            None => attributes.add("convergent"),
        }
        attributes.add("nounwind");
        // One call in place of two would have a variable for an immediate or a binding.
        attributes.add("nomerge");
        function.set_call_conventions(calling_convention::C);
    }
    for call in module.get_functions().flat_map(calls) {
        if call.callee().and_then(stem_of).is_some() {
            call.set_calling_convention(calling_convention::C);
            attributes(call).remove("convergent");
        }
    }
}
