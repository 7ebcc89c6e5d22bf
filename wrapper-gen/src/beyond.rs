//! Overloads that OpenCL C lacks, and that a module which came from SPIR-V may call. clforge's library has none
//! of them, but PoCL's does.

use std::collections::HashSet;
use std::sync::LazyLock;

use clforge_catalog::Scalar::{Double, Float, Half, Int, Long, ULong};
use clforge_catalog::image::Access::{self, ReadOnly, ReadWrite};
use clforge_catalog::image::Shape;
use clforge_catalog::{
    Catalog, Family, Mangling, Overload, Pointee, Pointer, Scalar, Space, Type, Width,
};

/// Every overload that can get a wrapper: the catalog's, and then those that OpenCL C lacks.
pub fn wrappable() -> impl Iterator<Item = &'static Overload> {
    static BEYOND: LazyLock<Vec<Overload>> = LazyLock::new(|| {
        let (catalog, mut seen) = (Catalog::get(), HashSet::new());
        let is_new = |overload: &Overload| {
            let symbol = overload.symbol(Mangling::Spir);
            catalog.by_spir_name(&symbol).is_none() && seen.insert(symbol)
        };
        catalog.in_scope().iter().flat_map(relatives).filter(is_new).collect()
    });
    Catalog::get().in_scope().iter().chain(&*BEYOND)
}

fn relatives(overload: &Overload) -> Vec<Overload> {
    let name = overload.name.as_str();
    let renamed = |name: String| vec![Overload { name, ..overload.clone() }];
    let is_scalar = overload.width() == Width::One;
    match overload.family {
        Family::FastMath => vec![retyped(overload, Float, Double), retyped(overload, Float, Half)],
        Family::Geometric if name.starts_with("fast_") => vec![retyped(overload, Float, Double)],
        Family::Common if ["max", "min"].contains(&name) && overload.is_uniform() => {
            renamed(format!("f{name}_common"))
        }
        Family::LoadStore if is_scalar => renamed(name.replace("_half", "a_half")),
        Family::Atomic => atomics(overload),
        Family::Image if overload.parameters.get(1) == Some(&Type::Sampler) => {
            let with = |(access, line): (Access, Shape)| {
                changed(overload, |ty| match ty {
                    Type::Image(Shape::D1, _) if overload.parameters.len() == 3 => {
                        Type::Image(line, access)
                    }
                    Type::Image(shape, _) => Type::Image(shape, access),
                    _ => ty,
                })
            };
            [(ReadWrite, Shape::D1), (ReadWrite, Shape::D1Buffer), (ReadOnly, Shape::D1Buffer)]
                .map(with)
                .into()
        }
        _ => Vec::new(),
    }
}

/// The relatives of an atomic builtin. SPIR-V has one instruction for every type and address space.
fn atomics(overload: &Overload) -> Vec<Overload> {
    let in_space = |overload: &Overload, from: Space, space: Space| {
        changed(overload, |ty| match ty {
            Type::Pointer(pointer) if pointer.space == from => {
                Type::Pointer(Pointer { space, ..pointer })
            }
            _ => ty,
        })
    };
    let takes_any_type =
        ["_add", "_xchg", "_cmpxchg"].iter().any(|end| overload.name.ends_with(end))
            && !overload.name.contains("fetch");
    let types: &[Scalar] = if takes_any_type { &[Int, Long, ULong, Float, Double] } else { &[Int] };
    let typed = types.iter().map(|&scalar| retyped(overload, Int, scalar));
    let is_old =
        |ty: &Type| matches!(ty, Type::Pointer(Pointer { pointee: Pointee::Numeric(_), .. }));
    let spread = |overload: Overload| {
        if overload.parameters.first().is_some_and(is_old)
            || overload.name.contains("compare_exchange")
        {
            let private = in_space(&overload, Space::Generic, Space::Private);
            vec![in_space(&overload, Space::Global, Space::Generic), private, overload]
        } else {
            Vec::new()
        }
    };
    typed.flat_map(spread).collect()
}

fn retyped(overload: &Overload, from: Scalar, to: Scalar) -> Overload {
    changed(overload, |ty| match ty {
        Type::Numeric(ty) if ty.scalar == from => ty.with(to).into(),
        Type::Pointer(pointer) if pointer.pointee == from.into() => {
            Type::Pointer(Pointer { pointee: to.into(), ..pointer })
        }
        _ => ty,
    })
}

fn changed(overload: &Overload, change: impl Fn(Type) -> Type) -> Overload {
    let parameters = overload.parameters.iter().map(|&ty| change(ty)).collect();
    Overload { result: change(overload.result), parameters, ..overload.clone() }
}
