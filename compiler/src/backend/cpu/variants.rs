//! Lets the work-item vectoriser, and LLVM's in a kernel's own loops, turn a call of a scalar builtin into a call of its vector variant.
//!
//! A builtin with a slow path cannot be vectorised once it is inlined. Every width gives the same bits, so such a call
//! stays a call that names its vector overload, and is inlined after vectorising.
//!
//! ```llvm
//! define float @_Z3sinf(float %x) noinline "vector-function-abi-variant"="_ZGV_LLVM_N16v__Z3sinf(_Z3sinDv16_f)"
//! ```

use std::collections::BTreeMap;

use clforge_catalog::{Catalog, Mangling, Overload, Target, Width};
use clforge_ir::{
    Function, Linkage, Module, Types, attributes, declare, instructions, is_defined, name,
};

use super::optimize;
use crate::Inlining;
use crate::passes::{inline, link, linkage, reachable};
use crate::pipeline::Pass;

/// Chooses the builtins that need a variant and the width of all variants, and links those.
pub(super) const LINK: Pass = Pass::new("link-vector-variants", |c| {
    if c.options.inlining == Inlining::On && c.library.has_promises() && c.may_vectorize {
        let variants = Variants::new(&c.module, &c.builtins, c.options.isa);
        if variants.declare(&c.module) {
            link::link(c)?;
        }
        c.notes.set(variants);
    }
    Ok(())
});

/// Before vectorising, keeps each of those builtins a call, and names its variant in an attribute.
pub(super) const OFFER: Pass =
    Pass::infallible("offer-vector-variants", |c| c.notes.get::<Variants>().offer(&c.module));

/// After vectorising, inlines those builtins and their variants, and hoists their constants out of loops.
pub(super) const INLINE: Pass = Pass::new("inline-vector-variants", |c| {
    const PIPELINE: &str = "always-inline,globaldce,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,early-cse,loop-mssa(licm))";
    if c.notes.get::<Variants>().withdraw(&c.module) {
        linkage::keep_only(&c.module, &c.machine, optimize::is_kept)?;
        c.machine.run(&c.module, PIPELINE)?;
    }
    Ok(())
});

/// How many registers' worth of work-items go through a builtin together, to hide its latency.
const REGISTERS_IN_FLIGHT: u32 = 2;

const VARIANT: &str = "vector-function-abi-variant";

/// The vector variants of one program.
#[derive(Clone, Default)]
pub(super) struct Variants {
    width: Option<Width>,
    /// Each scalar builtin's variant, by the scalar one's symbol.
    variants: BTreeMap<String, Variant>,
}

#[derive(Clone)]
struct Variant {
    overload: &'static Overload,
    symbol: String,
    /// Whether the pair is inlined in the end.
    inlined: bool,
}

/// Whether LLVM can vectorise the function's body by itself: it has no branch, no call that stays,
/// none of a target's own intrinsics, and no vector, as which x86 passes a struct of two floats.
fn is_straight_line(wrapper: Function, target: &Target) -> bool {
    reachable([wrapper]).into_iter().all(|function| {
        let stays = attributes(function).has("noinline");
        function.count_basic_blocks() <= 1
            && !stays
            && !instructions(function).iter().any(|instruction| instruction.ty().lanes().is_some())
            && !name(function).starts_with(target.arch.intrinsic_prefix())
    })
}

impl Variants {
    /// Chooses among the `builtins`, whose definitions `module` has.
    fn new(module: &Module, builtins: &[String], target: &Target) -> Self {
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
        let variants = candidates.into_iter().filter_map(|(symbol, scalar, wrapper)| {
            let overload = scalar.widened(width)?;
            let inlined = !much_called.contains(&wrapper);
            Some((
                symbol.clone(),
                Variant { overload, symbol: overload.symbol(Mangling::Spir), inlined },
            ))
        });
        Self { width: Some(width), variants: variants.collect() }
    }

    /// The lanes of the variants, if there are any.
    pub(super) fn width(&self) -> Option<Width> {
        self.width
    }

    /// The symbol of a scalar builtin's variant.
    pub(super) fn variant_of(&self, symbol: &str) -> Option<&str> {
        Some(&self.variants.get(symbol)?.symbol)
    }

    /// Whether the symbol must outlast vectorising with its signature unchanged.
    pub(super) fn holds(&self, symbol: &str) -> bool {
        self.variants.contains_key(symbol)
            || self.variants.values().any(|variant| variant.symbol == symbol)
    }

    /// Declares the variants, and says whether there are any to link.
    fn declare(&self, module: &Module) -> bool {
        let spir = |ty| Types::of(module).spir(ty);
        for Variant { overload, symbol, .. } in self.variants.values() {
            let parameters = Vec::from_iter(overload.parameters.iter().map(|&ty| spir(ty)));
            declare(module, symbol, spir(overload.result).function(&parameters));
        }
        !self.variants.is_empty()
    }

    fn pairs<'c>(&self, module: &Module<'c>) -> Vec<(Function<'c>, Function<'c>, &Variant)> {
        let variants = self.variants.iter();
        variants
            .filter_map(|(symbol, variant)| {
                Some((module.get_function(symbol)?, module.get_function(&variant.symbol)?, variant))
            })
            .collect()
    }

    /// Keeps each scalar builtin a call, and names its variant.
    fn offer(&self, module: &Module) {
        for (scalar, vector, variant) in self.pairs(module) {
            inline::forbid(scalar);
            // With no effect and no trap, a call under a condition can run in every lane.
            for name in ["memory", "speculatable", "willreturn", "nounwind"] {
                attributes(scalar).add(name);
            }
            let (lanes, shape) =
                (self.width.map_or(0, Width::lanes), "v".repeat(variant.overload.parameters.len()));
            let mapping = format!("_ZGV_LLVM_N{lanes}{shape}_{}({})", name(scalar), variant.symbol);
            attributes(scalar).set_string(VARIANT, &mapping);
            if variant.inlined {
                inline::force_builtin(vector);
            }
            for function in [scalar, vector] {
                function.set_linkage(Linkage::External);
            }
        }
    }

    /// Lets the calls be inlined, and says whether there are any.
    fn withdraw(&self, module: &Module) -> bool {
        for (scalar, _, variant) in self.pairs(module) {
            attributes(scalar).remove_string(VARIANT);
            attributes(scalar).remove("speculatable");
            if variant.inlined {
                inline::force(scalar);
            }
        }
        !self.variants.is_empty()
    }
}
