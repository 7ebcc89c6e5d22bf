//! What a module says of its kernels, beyond what a launch needs to know.

use clforge_catalog::{Kernel, Numeric, Scalar};
use clforge_ir::{Machine, abi};
use inkwell::attributes::AttributeLoc;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValueEnum, FunctionValue};
use serde::{Deserialize, Serialize};

use crate::passes::signature::{self, kernel_names, number, operands, text};
use crate::passes::{linkage, own_function, retarget};
use crate::{Error, SpirModule};

/// What the source says of a parameter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declared {
    /// Only `-cl-kernel-arg-info` keeps it.
    pub name: Option<String>,
    /// The scalar or vector type that it is or points to, with typedefs resolved.
    pub element: Option<String>,
    /// The number of the address space that it points into.
    pub space: u64,
    /// An image's qualifier, or `none`.
    pub access: String,
    /// Those of `const`, `restrict` and `volatile` that it has, between spaces.
    pub qualifiers: String,
}

impl Declared {
    /// Whether it is an image that the kernel may write.
    pub fn is_writable(&self) -> bool {
        self.access.contains("write")
    }

    fn of(kernel: FunctionValue, index: u32) -> Self {
        let operand = |kind| operands(kernel, kind).get(index as usize).copied();
        let words = |kind| text(&operand(kind)?);
        Self {
            name: words("kernel_arg_name"),
            element: words("kernel_arg_base_type").and_then(|base| element(&base)),
            space: operand("kernel_arg_addr_space").and_then(|space| number(&space)).unwrap_or(0),
            access: words("kernel_arg_access_qual").unwrap_or_default(),
            qualifiers: words("kernel_arg_type_qual").unwrap_or_default(),
        }
    }
}

/// A kernel of a module that has not been compiled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interface {
    /// Its `local_size` and its `stack` are not known yet.
    pub kernel: Kernel,
    /// For each parameter.
    pub declared: Vec<Declared>,
    /// Such as `vec_type_hint(float4)`.
    pub attributes: Vec<String>,
    /// Whether its language version or its options have the local size divide the global one.
    pub has_uniform_groups: bool,
}

impl Interface {
    /// Those of a module. Damaged bitcode can crash LLVM, so do this in a worker process.
    pub fn all(spir: &SpirModule) -> Result<Vec<Self>, Error> {
        let (context, machine) = (clforge_ir::context(), Machine::for_spir()?);
        let module = spir.parse(&context)?;
        let (names, prints) = (kernel_names(&module), module.get_function("printf").is_some());
        let module = retarget::to_plain_types(&context, module)?;
        linkage::set_apart(&module);
        let interface = |name: &String| {
            let function = own_function(&module, name)?;
            let uniform =
                function.get_string_attribute(AttributeLoc::Function, "uniform-work-group-size");
            Ok(Self {
                kernel: Kernel { prints, ..signature::of(&module, &machine, name)? },
                declared: (0..function.count_params())
                    .map(|at| Declared::of(function, at))
                    .collect(),
                attributes: attributes(function),
                has_uniform_groups: uniform
                    .is_some_and(|value| value.get_string_value() == c"true"),
            })
        };
        names.iter().map(interface).collect()
    }
}

/// Clang spells a float4 as `float __attribute__((ext_vector_type(4)))`, and an atomic_int as `_Atomic(int)`.
fn element(base: &str) -> Option<String> {
    let name = base
        .replace(" __attribute__((ext_vector_type(", "")
        .replace("_Atomic(", "")
        .replace([')', '*'], "");
    Numeric::named(&name).map(|_| name)
}

fn attributes(kernel: FunctionValue) -> Vec<String> {
    let sizes = |kind| {
        let sizes = operands(kernel, kind);
        let sizes = Vec::from_iter(sizes.iter().filter_map(number).map(|size| size.to_string()));
        (!sizes.is_empty()).then(|| format!("{kind}({})", sizes.join(",")))
    };
    let all = [sizes("reqd_work_group_size"), sizes("work_group_size_hint"), type_hint(kernel)];
    all.into_iter().flatten().collect()
}

/// Its metadata has a value of the type, and whether an integer is signed.
fn type_hint(kernel: FunctionValue) -> Option<String> {
    let [value, is_signed] = operands(kernel, "vec_type_hint")[..] else { return None };
    let (element, lanes) = match BasicValueEnum::try_from(value).ok()?.get_type() {
        BasicTypeEnum::VectorType(ty) => (ty.get_element_type(), ty.get_size().to_string()),
        ty => (ty, String::new()),
    };
    let (context, is_signed) = (kernel.get_type().get_context(), number(&is_signed)? != 0);
    let is_it = |scalar: &Scalar| {
        abi::scalar_type(context, *scalar) == element
            && (element.is_float_type() || scalar.is_signed() == is_signed)
    };
    Some(format!("vec_type_hint({}{lanes})", Scalar::ALL.into_iter().find(is_it)?.name()))
}
