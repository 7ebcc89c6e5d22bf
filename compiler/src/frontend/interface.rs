//! What a module says of its kernels, beyond what a launch needs to know.

use clforge_catalog::{Kernel, Numeric, Scalar};
use clforge_ir::{Function, Machine, attributes, value_of};
use serde::{Deserialize, Serialize};

use crate::passes::signature::{self, kernel_names};
use crate::passes::{linkage, own_function, sub_group_size};
use crate::{Error, SpirModule};

/// What the source says of a parameter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declared {
    /// The parameter's name, which only `-cl-kernel-arg-info` keeps.
    pub name: Option<String>,
    /// The scalar or vector type that it is or points to, with typedefs resolved.
    pub element: Option<String>,
    /// The number of the address space that it points into.
    pub space: u64,
    /// An image's qualifier, or `none`.
    pub access: String,
    /// Whichever of `const`, `restrict` and `volatile` the parameter has, with spaces between them.
    pub qualifiers: String,
}

impl Declared {
    /// Whether it is an image that the kernel may write.
    pub fn is_writable(&self) -> bool {
        self.access.contains("write")
    }

    fn of(kernel: Function, index: u32) -> Self {
        let operand = |kind| value_of(kernel).metadata_operands(kind).get(index as usize).copied();
        let words = |kind| operand(kind)?.text();
        Self {
            name: words("kernel_arg_name"),
            element: words("kernel_arg_base_type").and_then(|base| element(&base)),
            space: operand("kernel_arg_addr_space").and_then(|space| space.number()).unwrap_or(0),
            access: words("kernel_arg_access_qual").unwrap_or_default(),
            qualifiers: words("kernel_arg_type_qual").unwrap_or_default(),
        }
    }
}

/// A kernel of a module that has not been compiled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interface {
    /// The kernel's signature. Its `local_size` and its `stack` are not known yet.
    pub kernel: Kernel,
    /// What the source says of each parameter.
    pub declared: Vec<Declared>,
    /// The kernel's attributes, such as `vec_type_hint(float4)`.
    pub attributes: Vec<String>,
    /// Whether its language version or its options have the local size divide the global one.
    pub has_uniform_groups: bool,
    /// The size of its sub-groups, if it requires one.
    pub required_sub_group_size: Option<u32>,
}

impl Interface {
    /// The kernels of a module. Damaged bitcode can crash LLVM, so do this in a worker process.
    pub fn all(spir: &SpirModule) -> Result<Vec<Self>, Error> {
        let (context, machine) = (clforge_ir::context(), Machine::for_spir()?);
        let module = spir.parse(&context)?;
        let (names, prints) = (kernel_names(&module), module.get_function("printf").is_some());
        linkage::set_apart(&module);
        let interface = |name: &String| {
            let function = own_function(&module, name)?;
            let uniform = attributes(function).string("uniform-work-group-size");
            Ok(Self {
                kernel: Kernel { prints, ..signature::of(&module, &machine, name)? },
                declared: (0..function.count_params())
                    .map(|at| Declared::of(function, at))
                    .collect(),
                attributes: source_attributes(function),
                has_uniform_groups: uniform.is_some_and(|value| value == "true"),
                required_sub_group_size: sub_group_size::required_by(function),
            })
        };
        names.iter().map(interface).collect()
    }
}

/// The OpenCL C name of a base type. Clang spells a float4 as `float __attribute__((ext_vector_type(4)))`, and an
/// atomic_int as `_Atomic(int)`.
fn element(base: &str) -> Option<String> {
    let name = base
        .replace(" __attribute__((ext_vector_type(", "")
        .replace("_Atomic(", "")
        .replace([')', '*'], "");
    Numeric::named(&name).map(|_| name)
}

fn source_attributes(kernel: Function) -> Vec<String> {
    let sizes = |kind| {
        let sizes = value_of(kernel).metadata_operands(kind);
        let sizes = Vec::from_iter(
            sizes.iter().filter_map(|size| size.number()).map(|size| size.to_string()),
        );
        (!sizes.is_empty()).then(|| format!("{kind}({})", sizes.join(",")))
    };
    let all = [
        sizes("reqd_work_group_size"),
        sizes("work_group_size_hint"),
        sizes("intel_reqd_sub_group_size"),
        type_hint(kernel),
    ];
    all.into_iter().flatten().collect()
}

/// A kernel's `vec_type_hint`. The metadata has a value of the type, and whether an integer is signed.
fn type_hint(kernel: Function) -> Option<String> {
    let [value, is_signed] = value_of(kernel).metadata_operands("vec_type_hint")[..] else {
        return None;
    };
    let (ty, is_signed) = (value.value()?.ty(), is_signed.number()? != 0);
    let is_it = |scalar: &Scalar| {
        ty.types().scalar(*scalar) == ty.element()
            && (ty.is_real() || scalar.is_signed() == is_signed)
    };
    let lanes = ty.lanes().map(|lanes| lanes.to_string()).unwrap_or_default();
    Some(format!("vec_type_hint({}{lanes})", Scalar::ALL.into_iter().find(is_it)?.name()))
}
