//! Calls the builtins of OpenCL C. SPIR-V's integers have no sign and LLVM's pointers no type, so an overload is found
//! by the LLVM types of its arguments.

use std::collections::HashMap;
use std::sync::LazyLock;

use clforge_catalog::{Catalog, Family, Mangling, Overload, Type};

use super::emit::list;
use super::{Outcome, Reader, Ty, Value};

/// The sign of the first integer that an overload takes or points to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
    Either,
}

impl Sign {
    fn suits(self, overload: &Overload) -> bool {
        let first = overload.parameters.iter().find_map(|ty| ty.element());
        self == Self::Either
            || first.is_none_or(|ty| {
                ty.scalar.is_float() || ty.scalar.is_signed() == (self == Self::Signed)
            })
    }
}

/// The first overload of a builtin that takes these arguments, and that `accepts` accepts.
pub(super) fn find(
    name: &str,
    arguments: &[Value],
    accepts: impl Fn(&Overload) -> bool,
) -> Outcome<&'static Overload> {
    static BY_NAME: LazyLock<HashMap<&str, Vec<&Overload>>> = LazyLock::new(|| {
        let mut all = HashMap::<_, Vec<_>>::new();
        Catalog::get()
            .overloads()
            .iter()
            .for_each(|it| all.entry(&it.name[..]).or_default().push(it));
        all
    });
    let types = || arguments.iter().map(|it| it.ty.clone());
    let fits =
        |it: &&Overload| it.parameters.iter().map(|&ty| Ty::from(ty)).eq(types()) && accepts(it);
    let found = BY_NAME.get(name).and_then(|all| all.iter().copied().find(fits));
    found.ok_or_else(|| format!("OpenCL C has no such builtin as `{name}({})`", list(types())))
}

/// The attribute with which clang passes an integer of fewer than 32 bits.
fn extension(ty: Type) -> &'static str {
    match (Ty::from(ty), ty.numeric()) {
        (Ty::Integer(..32), Some(ty)) if ty.scalar.is_signed() => "signext",
        (Ty::Integer(..32), _) => "zeroext",
        _ => "",
    }
}

impl Reader<'_> {
    /// Declares an overload, and gives the text of a call of it.
    pub(super) fn call_text(&mut self, overload: &Overload, arguments: &[Value]) -> String {
        use Family::*;
        let symbol = overload.symbol(Mangling::Spir);
        let is_pure = matches!(
            overload.family,
            Math | FastMath
                | Common
                | Geometric
                | Integer
                | Relational
                | Shuffle
                | Convert
                | WorkItem
        ) && !overload.parameters.iter().any(|ty| matches!(ty, Type::Pointer(_)));
        let attributes = if is_pure {
            "convergent nounwind willreturn memory(none)"
        } else {
            "convergent nounwind"
        };
        let head = format!(
            "spir_func {} {} @{symbol}",
            extension(overload.result),
            Ty::from(overload.result)
        );
        let types =
            overload.parameters.iter().map(|&ty| format!("{} {}", Ty::from(ty), extension(ty)));
        self.helpers
            .entry(symbol)
            .or_insert_with(|| format!("declare {head}({}) {attributes}", list(types.clone())));
        let arguments =
            types.zip(arguments).map(|(ty, argument)| format!("{ty} {}", argument.text));
        format!("call {head}({}) {attributes}", list(arguments))
    }

    pub(super) fn call_overload(&mut self, overload: &Overload, arguments: &[Value]) -> Value {
        let call = self.call_text(overload, arguments);
        self.emit(&overload.result.into(), call)
    }

    /// Calls the overload that takes these arguments.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        sign: Sign,
        arguments: &[Value],
    ) -> Outcome<Value> {
        Ok(self.call_overload(find(name, arguments, |it| sign.suits(it))?, arguments))
    }

    /// Calls the overload that takes these arguments, and whose result has the type `ty`.
    pub(super) fn builtin_of(
        &mut self,
        ty: &Ty,
        name: &str,
        sign: Sign,
        arguments: &[Value],
    ) -> Outcome<Value> {
        let overload = find(name, arguments, |it| sign.suits(it) && Ty::from(it.result) == *ty)?;
        Ok(self.call_overload(overload, arguments))
    }

    /// Calls one of the builtins that are not overloaded.
    pub(super) fn unmangled(&mut self, ty: &Ty, symbol: &str, argument: &Value) -> Value {
        let head = format!("spir_func {ty} @{symbol}");
        self.helpers.insert(symbol.into(), format!("declare {head}({})", argument.ty));
        self.emit(ty, format_args!("call {head}({argument})"))
    }
}
