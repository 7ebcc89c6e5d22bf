//! Generates the OpenCL C source of test kernels.

use clforge_catalog::{Family, Mangling, Overload, Type, abi};

use crate::families::test::Test;

/// The kernel that calls one overload.
#[derive(Clone)]
pub struct TestKernel {
    /// The overload that the kernel calls.
    pub overload: &'static Overload,
    /// The kernel's parameter list and body.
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

    /// A hash that distinguishes this kernel from every other, in this version of clforge or another.
    pub fn key(&self) -> String {
        blake3::hash(self.definition.as_bytes()).to_hex()[..16].into()
    }

    fn program(kernels: &[Self], head: &str, declare: impl Fn(&Overload) -> String) -> String {
        let text = |Self { overload, definition }: &Self| {
            // Another runtime may support several sub-group sizes, so require the one that the test expects.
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

    /// OpenCL C 3.0 in which each kernel calls its overload by its mangled symbol, so that overload resolution cannot
    /// pick another.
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
        // OpenCL C 1.2 can have sub-groups but lacks `get_global_linear_id`. The sub-group tests use no global offset.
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
