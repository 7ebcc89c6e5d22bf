//! Follows each image and sampler back to a kernel's argument or a constant. An instruction names those by their
//! places in tables, so every function that passes one becomes part of its kernel.

use std::collections::HashSet;

use clforge_catalog::image::{Access, Shape};
use clforge_catalog::{Kernel, ParameterKind, Space};
use clforge_ir::Opcode::{LLVMFreeze, LLVMPHI, LLVMSelect};
use clforge_ir::{Builder, Function, Module, Value, calls, is_defined, map_types, name, value_of};
use clforge_lowering::genisa::UNBOUND;

use super::refuse;
use super::sampler::ConstantSampler;
use crate::Error;
use crate::passes::{inline, leading_to, own_function, retarget};
use crate::pipeline::{Compilation, Pass};

/// Keeps the library from defining the function that makes a constant sampler, so that its bits can be found:
/// `@__translate_sampler_initializer` becomes `@__clforge_igc_constant_sampler`.
pub(super) const MARK_CONSTANT_SAMPLERS: Pass = Pass::infallible("mark-constant-samplers", |c| {
    if let Some(maker) = c.module.get_function("__translate_sampler_initializer") {
        maker.as_global_value().set_name(&[UNBOUND, CONSTANT].concat());
    }
});

/// Gives images, samplers and events the pointer types that IGC has for them, and the library's rules too:
/// `target("spirv.Image", ...)` becomes `ptr addrspace(1)`.
pub(super) const HANDLES_TO_POINTERS: Pass = Pass::new("handles-to-pointers", to_pointers);

/// Gives `alwaysinline` to every function that leads to an operation on an image or a sampler.
pub(super) const INLINE_IMAGE_USERS: Pass = Pass::infallible("inline-image-users", |c| {
    for function in image_users(&c.module) {
        c.out_of_line.remove(&name(function));
        inline::force(function);
    }
});

/// The operation that makes a constant sampler of its bits.
const CONSTANT: &str = "constant_sampler";
/// How the names start of the operations that give the library a pointer for an image or a sampler.
const CAST: &str = "handle.";

/// Where an image or a sampler comes from. The numbers are those of a kernel's parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Image(u32, Shape, Access),
    Sampler(u32),
    Constant(ConstantSampler),
}

/// One call that takes images or samplers.
pub(super) struct Operation<'c> {
    pub(super) call: Value<'c>,
    /// What follows [`UNBOUND`] in its name.
    pub(super) stem: String,
    /// The origin of each argument that is an image or a sampler.
    pub(super) origins: Vec<Option<Origin>>,
}

/// One kernel, with all its operations on images and samplers.
pub(super) struct Traced<'k, 'c> {
    pub(super) kernel: &'k Kernel,
    pub(super) function: Function<'c>,
    /// The kernel's parameters that are images or samplers.
    pub(super) parameters: Vec<Origin>,
    pub(super) operations: Vec<Operation<'c>>,
}

/// What follows [`UNBOUND`] in the name of the function that `call` calls.
pub(super) fn stem_of(call: Value) -> Option<String> {
    call.callee()?.strip_prefix(UNBOUND).map(String::from)
}

fn to_pointers(c: &mut Compilation) -> Result<(), Error> {
    map_types(&c.module, |ty| {
        retarget::handle_space(ty, Space::Global).map_or(ty, |space| ty.types().pointer(space))
    });
    for call in Vec::from_iter(c.module.get_functions().flat_map(calls)) {
        if let Some(callee) = call.callee().filter(|_| call.is_mistyped_call()) {
            let cause = format!("{callee} is declared with other types than the library gives it");
            return Err(refuse(&c.name, call, &cause));
        }
        if stem_of(call).is_some_and(|stem| stem.starts_with(CAST)) {
            call.erase(Some(call.operand(0)));
        }
    }
    Ok(())
}

/// The functions that lead to an operation on an image or a sampler.
fn image_users<'c>(module: &Module<'c>) -> Vec<Function<'c>> {
    let operations = module.get_functions().filter(|&function| name(function).starts_with(UNBOUND));
    leading_to(module, operations).into_iter().filter(|&function| is_defined(function)).collect()
}

/// Inlines the functions that [`INLINE_IMAGE_USERS`] marked, and finds the origins of each kernel's operations.
pub(super) fn follow<'k, 'c>(c: &'k Compilation<'_, 'c>) -> Result<Vec<Traced<'k, 'c>>, Error> {
    let Compilation { module, machine, kernels, .. } = c;
    // These passes merge no calls, which would make a choice between their images.
    const INLINE: &str = "function(sroa),always-inline,globaldce,function(sroa,early-cse,instsimplify,simplifycfg,dce)";
    if !image_users(module).is_empty() {
        machine.run(module, INLINE)?;
    }
    let mut all = Vec::new();
    for kernel in kernels {
        let function = own_function(module, &kernel.name)?;
        let parameters = parameters(function, kernel);
        all.push(Traced { kernel, function, parameters, operations: Vec::new() });
    }
    for function in module.get_functions() {
        let mut traced = all.iter_mut().find(|traced| traced.function == function);
        for call in calls(function) {
            let Some(stem) = stem_of(call).filter(|stem| stem != CONSTANT) else { continue };
            let Some(traced) = &mut traced else {
                let cause =
                    "an image cannot be traced to a kernel's argument through a recursive call";
                return Err(refuse(&c.name, call, cause));
            };
            let origin =
                |value| traced.origin(value).map_err(|cause| refuse(&c.name, call, &cause));
            let origins =
                call.arguments().into_iter().map(origin).collect::<Result<Vec<_>, _>>()?;
            let answer = match origins[..] {
                [Some(Origin::Constant(sampler))] => sampler.answer(&stem),
                _ => None,
            };
            if let Some(answer) = answer {
                call.erase(Some(Builder::before(call).integer(32, answer.into())));
            } else {
                traced.operations.push(Operation { call, stem, origins });
            }
        }
    }
    // A constant sampler may still be passed to a function that does nothing with it.
    for call in Vec::from_iter(module.get_functions().flat_map(calls)) {
        if stem_of(call).is_some_and(|stem| stem == CONSTANT) && !call.ty().is_void() {
            call.erase(Some(call.ty().zero()));
        }
    }
    Ok(all)
}

fn parameters(function: Function, kernel: &Kernel) -> Vec<Origin> {
    let qualifiers = value_of(function).metadata_operands("kernel_arg_access_qual");
    let access = |index: u32| {
        let text = qualifiers.get(index as usize)?.text()?;
        Access::ALL.into_iter().find(|access| access.name() == text)
    };
    let origin = |(index, kind)| match kind {
        ParameterKind::Image(shape) => {
            Some(Origin::Image(index, shape, access(index).unwrap_or(Access::ReadOnly)))
        }
        ParameterKind::Sampler => Some(Origin::Sampler(index)),
        _ => None,
    };
    (0..).zip(kernel.parameters.iter().map(|parameter| parameter.kind)).filter_map(origin).collect()
}

impl<'c> Traced<'_, 'c> {
    /// The origin of a value. `None` for a value that is neither an image nor a sampler.
    fn origin(&self, value: Value<'c>) -> Result<Option<Origin>, String> {
        let is_in = |space: Space| value.ty().points_into(space as u32);
        let (what, sources) = match () {
            _ if is_in(Space::Global) => ("image", "one argument"),
            _ if is_in(Space::Constant) => ("sampler", "one constant or one argument"),
            _ => return Ok(None),
        };
        let (mut pending, mut seen, mut found) = (vec![value], HashSet::new(), Vec::new());
        while let Some(value) = pending.pop() {
            match value.opcode() {
                _ if !seen.insert(value) => {}
                Some(LLVMPHI | LLVMFreeze) => pending.extend(value.operands()),
                Some(LLVMSelect) => pending.extend(&value.operands()[1..]),
                _ => found.push(self.source(value)?),
            }
        }
        match found[..] {
            [Some(first), ..] if found.iter().all(|&other| other == Some(first)) => Ok(Some(first)),
            _ => Err(format!(
                "this {what} cannot be traced to {sources} of the kernel {}, as genisa needs",
                self.kernel.name
            )),
        }
    }

    fn source(&self, value: Value<'c>) -> Result<Option<Origin>, String> {
        let constant = || {
            stem_of(value).filter(|stem| stem == CONSTANT)?;
            value.arguments().first()?.number()
        };
        if let Some(bits) = constant() {
            let sampler = ConstantSampler::new(bits as u32);
            let invalid = || format!("the constant sampler {bits:#x} has no valid addressing mode");
            return sampler.map(|sampler| Some(Origin::Constant(sampler))).ok_or_else(invalid);
        }
        Ok(self.parameters.iter().copied().find(|&origin| self.parameter(origin) == Some(value)))
    }

    /// The parameter that an origin is.
    pub(super) fn parameter(&self, origin: Origin) -> Option<Value<'c>> {
        match origin {
            Origin::Image(index, ..) | Origin::Sampler(index) => {
                clforge_ir::parameters(self.function).get(index as usize).copied()
            }
            Origin::Constant(_) => None,
        }
    }
}

impl<'c> Operation<'c> {
    /// Whether it asks for a field that the driver passes beside an argument.
    pub(super) fn is_query(&self) -> bool {
        ["get_", "is_"].iter().any(|start| self.stem.starts_with(start))
    }

    /// Makes it a call of `symbol`, with what `handle` gives for each image and sampler.
    pub(super) fn redirect(&self, symbol: &str, handle: impl Fn(Origin) -> Value<'c>) {
        let values = self.call.arguments().into_iter().zip(&self.origins);
        let values = Vec::from_iter(values.map(|(value, origin)| origin.map_or(value, &handle)));
        self.call.erase(Some(Builder::before(self.call).call(symbol, self.call.ty(), &values)));
    }
}
