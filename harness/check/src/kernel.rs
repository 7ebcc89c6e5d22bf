//! The kernel that calls one overload.

use clforge_catalog::{Family, Mangling, Overload, Type, abi};

use crate::families::test::Test;

/// The kernel that calls one overload.
#[derive(Clone)]
pub struct TestKernel {
    /// The overload that the kernel calls.
    pub overload: &'static Overload,
    /// What follows the kernel's name.
    definition: String,
}

pub(crate) fn kernel_name(overload: &Overload) -> String {
    format!("check{}", overload.symbol(Mangling::Spir))
}

fn alias(overload: &Overload) -> String {
    format!("builtin{}", overload.symbol(Mangling::Spir))
}

impl TestKernel {
    pub(crate) fn new(test: &dyn Test, overload: &'static Overload) -> Self {
        Self { overload, definition: test.kernel(overload, &alias(overload)) }
    }

    /// A hash that tells the kernel from every other, in this version of clforge or another.
    pub fn key(&self) -> String {
        blake3::hash(self.definition.as_bytes()).to_hex()[..16].into()
    }

    fn program(kernels: &[Self], head: &str, declare: impl Fn(&Overload) -> String) -> String {
        let text = |Self { overload, definition }: &Self| {
            // Another runtime may have a choice of sizes.
            let size = match overload.family {
                Family::SubGroup => {
                    format!("__attribute__((intel_reqd_sub_group_size({}))) ", abi::SUB_GROUP_SIZE)
                }
                _ => String::new(),
            };
            format!(
                "{}\n{size}kernel void {}{definition}\n",
                declare(overload),
                kernel_name(overload)
            )
        };
        head.to_owned() + &kernels.iter().map(text).collect::<String>()
    }

    /// OpenCL C 3.0 in which each kernel calls its overload by symbol, so that no other can stand in for it.
    pub fn by_symbol(kernels: &[Self]) -> String {
        Self::program(kernels, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", |overload| {
            let parameters: Vec<_> = overload.parameters.iter().map(Type::to_string).collect();
            let symbol = overload.symbol(Mangling::Spir);
            format!(
                "{} {}({}) __asm__(\"{symbol}\");",
                overload.result,
                alias(overload),
                parameters.join(", ")
            )
        })
    }

    /// OpenCL C in which each kernel calls its overload by name, for another vendor's compiler and its own symbols.
    pub fn by_name(kernels: &[Self]) -> String {
        // OpenCL C 1.2 can have sub-groups, whose kernels run with no offset.
        let head = "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif
            #ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif
            #if __OPENCL_C_VERSION__ < 200
            #define get_global_linear_id() \\
              (get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2)))
            #endif\n";
        Self::program(kernels, head, |overload| {
            format!("#define {} {}", alias(overload), overload.name)
        })
    }
}
