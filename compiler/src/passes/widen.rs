//! Lets the loop vectoriser turn a call of a scalar builtin into one of its vector overload.
//!
//! A builtin with a slow path cannot be vectorised once it is inlined. Every width gives the same
//! bits, so such a call stays a call, names its vector twin, and is inlined after vectorising.

use std::collections::BTreeMap;

use clforge_catalog::{Catalog, Mangling, Overload, Target, Width};
use clforge_ir::abi::{function_type, spir_type};
use clforge_ir::{attribute, instructions, is_defined, name, remove_attribute};
use inkwell::attributes::AttributeLoc;
use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;

use super::{inline, reachable};

/// How many registers' worth of work-items go through a builtin together, to hide its latency.
const REGISTERS_IN_FLIGHT: u32 = 2;

const VARIANT: &str = "vector-function-abi-variant";

#[derive(Default)]
pub(crate) struct Plan {
    width: Option<Width>,
    /// By the symbol of the scalar builtin.
    twins: BTreeMap<String, Twin>,
}

struct Twin {
    overload: &'static Overload,
    symbol: String,
    /// Whether the pair is inlined in the end.
    inlined: bool,
}

/// Whether LLVM can vectorise the function's body by itself: it has no branch, no call that stays,
/// none of a target's own intrinsics, and no vector, as which x86 passes a struct of two floats.
fn is_straight_line(wrapper: FunctionValue, target: &Target) -> bool {
    reachable([wrapper]).into_iter().all(|function| {
        let stays = clforge_ir::has_attribute(function, AttributeLoc::Function, "noinline");
        function.count_basic_blocks() <= 1
            && !stays
            && !instructions(function).any(|instruction| instruction.get_type().is_vector_type())
            && !name(function).starts_with(target.arch.intrinsic_prefix())
    })
}

impl Plan {
    /// Picks from the `builtins`, whose definitions `module` has.
    pub(crate) fn new(module: &Module, builtins: &[String], target: &Target) -> Self {
        let candidates = builtins.iter().filter_map(|symbol| {
            let overload = Catalog::get()
                .by_spir_name(symbol)
                .filter(|overload| overload.widened(Width::Two).is_some())?;
            let wrapper = module
                .get_function(symbol)
                .filter(|&f| is_defined(f) && !is_straight_line(f, target))?;
            Some((symbol, overload, wrapper))
        });
        let candidates: Vec<_> = candidates.collect();
        let bits = candidates
            .iter()
            .filter_map(|(_, overload, _)| Some(overload.operand()?.scalar.bits()))
            .max();
        let lanes = bits.map(|bits| (REGISTERS_IN_FLIGHT * target.register_bits / bits).min(16));
        let Some(width) = lanes.and_then(|lanes| Width::of(lanes as usize)) else {
            return Self::default();
        };

        let much_called = inline::much_called(module);
        let twins = candidates.into_iter().filter_map(|(symbol, scalar, wrapper)| {
            let overload = scalar.widened(width)?;
            let inlined = !much_called.contains(&wrapper);
            Some((
                symbol.clone(),
                Twin { overload, symbol: overload.symbol(Mangling::Spir), inlined },
            ))
        });
        Self { width: Some(width), twins: twins.collect() }
    }

    /// The lanes of the twins, if there are any.
    pub(crate) fn width(&self) -> Option<Width> {
        self.width
    }

    /// The symbol of a scalar builtin's twin.
    pub(crate) fn twin_of(&self, symbol: &str) -> Option<&str> {
        Some(&self.twins.get(symbol)?.symbol)
    }

    /// Whether the symbol must outlast vectorising with its signature unchanged.
    pub(crate) fn holds(&self, symbol: &str) -> bool {
        self.twins.contains_key(symbol) || self.twins.values().any(|twin| twin.symbol == symbol)
    }

    /// Declares the twins, and says whether there are any to link.
    pub(crate) fn declare(&self, module: &Module) -> bool {
        let context = module.get_context();
        for twin in self.twins.values().filter(|twin| module.get_function(&twin.symbol).is_none()) {
            let parameters: Vec<_> = twin
                .overload
                .parameters
                .iter()
                .filter_map(|&ty| spir_type(context, ty))
                .map(Into::into)
                .collect();
            module.add_function(
                &twin.symbol,
                function_type(context, spir_type(context, twin.overload.result), &parameters),
                None,
            );
        }
        !self.twins.is_empty()
    }

    fn pairs<'c>(&self, module: &Module<'c>) -> Vec<(FunctionValue<'c>, FunctionValue<'c>, &Twin)> {
        let twins = self.twins.iter();
        twins
            .filter_map(|(symbol, twin)| {
                Some((module.get_function(symbol)?, module.get_function(&twin.symbol)?, twin))
            })
            .collect()
    }

    /// Before vectorising: keeps each scalar builtin a call, and names its twin.
    pub(crate) fn offer(&self, module: &Module) {
        let context = module.get_context();
        for (scalar, vector, twin) in self.pairs(module) {
            inline::forbid(scalar);
            // With no effect and no trap, a call under a condition can run in every lane.
            for name in ["memory", "speculatable", "willreturn", "nounwind"] {
                scalar.add_attribute(AttributeLoc::Function, attribute(context, name));
            }
            let (lanes, shape) =
                (self.width.map_or(0, Width::lanes), "v".repeat(twin.overload.parameters.len()));
            let variant = format!("_ZGV_LLVM_N{lanes}{shape}_{}({})", name(scalar), twin.symbol);
            scalar.add_attribute(
                AttributeLoc::Function,
                context.create_string_attribute(VARIANT, &variant),
            );
            if twin.inlined {
                inline::force_builtin(vector);
            }
            for function in [scalar, vector] {
                function.set_linkage(Linkage::External);
            }
        }
    }

    /// After vectorising: lets the calls be inlined, and says whether there are any.
    pub(crate) fn withdraw(&self, module: &Module) -> bool {
        for (scalar, _, twin) in self.pairs(module) {
            scalar.remove_string_attribute(AttributeLoc::Function, VARIANT);
            remove_attribute(scalar, "speculatable");
            if twin.inlined {
                inline::force(scalar);
            }
        }
        !self.twins.is_empty()
    }
}
