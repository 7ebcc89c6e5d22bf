//! The back end for NVIDIA's GPUs. Its output is PTX, which CUDA's driver compiles.

mod rounding;
mod stores;

use clforge_catalog::{Artifact, ParameterKind, Space, Target};
use clforge_ir::Module;
use clforge_ir::calling_convention::PTX_KERNEL;

use super::cpu::Cpu;
use super::gpu::entry::{self, Dialect};
use super::{Backend, Stock, gpu};
use crate::passes::retarget::{self, Numbering};
use crate::passes::{
    basic, division, fast_tier, inline, link, linkage, linker_attributes, locals, math_intrinsics,
    print, reproducible, signature, sub_group_size, translated, work_item,
};
use crate::pipeline::{Compilation, Pass, output};
use crate::shipping::fences;
use crate::{Emit, Error, Model, Options};

const PASSES: &[Pass] = &[
    basic::STRIP_DEBUG_INFO,
    basic::SET_TRIPLE,
    linker_attributes::PASS,
    translated::PASS,
    sub_group_size::PASS,
    linkage::INTERNALIZE,
    gpu::ALIGN_VARIABLES,
    math_intrinsics::PASS,
    division::PASS,
    reproducible::ARITHMETIC,
    reproducible::FILTER_IN_SOFTWARE,
    fast_tier::PASS,
    print::PASS,
    RETARGET,
    link::PASS,
    locals::FIND,
    MERGE_SPACES,
    signature::PASS,
    gpu::PLACE_LOCAL_VARIABLES,
    work_item::PASS,
    inline::PLAN,
    Pass::new(entry::NAME, add_entry_points),
    basic::SET_TARGET_ATTRIBUTES,
    basic::VERIFY,
    gpu::OPTIMIZE,
];

/// Gives the program NVPTX's numbers for address spaces, which the library has: `constant` is 4, and generic is 0.
const RETARGET: Pass = Pass::infallible(retarget::NAME, |c| {
    retarget::renumber(&c.module, Numbering { spaces: [0, 1, 4, 3, 0], images: Space::Global });
});

/// Turns `ptr addrspace(4)` into `ptr addrspace(1)`, and `ptr addrspace(3)` into `ptr`.
///
/// `constant` pointers become global, as CUDA cannot pass a buffer in its constant space, which is also slow for a table
/// that each thread reads elsewhere. `local` pointers become generic, as in the shared space 0 is an address, and a cast
/// of it is not null. LLVM finds that space again from where local memory starts.
const MERGE_SPACES: Pass = Pass::infallible("merge-address-spaces", |c| {
    retarget::renumber(&c.module, Numbering { spaces: [0, 1, 2, 0, 1], images: Space::Global });
});

fn add_entry_points(c: &mut Compilation) -> Result<(), Error> {
    for kernel in &c.kernels {
        if let Some(empty) =
            kernel.parameters.iter().find(|parameter| parameter.kind == ParameterKind::Value(0))
        {
            return Err(Error::Unsupported(format!(
                "{} takes the empty {}, which PTX cannot pass",
                kernel.name, empty.type_name
            )));
        }
    }
    entry::add_all(c, &DIALECT)
}

const DIALECT: Dialect =
    Dialect { convention: PTX_KERNEL, structs: ("byval", 0), limit: ("nvvm.maxntid", "") };
/// NVPTX's number for the `constant` address space.
const CONSTANT_SPACE: u32 = 4;

pub(super) struct Nvptx;

impl Backend for Nvptx {
    fn passes(&self, _: &Options) -> Vec<Pass> {
        PASSES.into()
    }

    fn generate(&self, c: &mut Compilation) -> Result<Vec<u8>, Error> {
        if let Emit::Ir | Emit::Bitcode = c.options.emit {
            return output::write(&c.module, &c.machine, c.options.emit);
        }
        // What the driver loads is assembly.
        let ptx = output::write(&c.module, &c.machine, Emit::Assembly)?;
        Ok(stores::copy_truncated(&String::from_utf8_lossy(&ptx)).into())
    }

    fn needs_libm(&self, _: &Module, _: &Target) -> bool {
        false
    }

    fn compile_for_model(
        &self,
        mut c: Compilation,
        model: &Model,
        host: Options,
    ) -> Result<Artifact, Error> {
        c.run(PASSES)?;
        gpu::model::compile(c, model, host)
    }

    fn prepare_for_shipping(&self, library: &Module) -> Result<&'static [&'static str], Error> {
        fences::protect(library, rounding::with_named_rounding);
        Ok(&[])
    }

    fn as_cpu(&self) -> Option<&Cpu> {
        None
    }

    fn as_stock(&self) -> Option<&dyn Stock> {
        Some(self)
    }
}

impl Stock for Nvptx {
    fn prepare_library(&self, library: &Module, target: &'static Target) -> Result<(), Error> {
        gpu::own_launch::replace_hook(library, target, include_str!("launch.cl"))
    }

    fn add_launches(&self, c: &mut Compilation, is_for_model: bool) -> Result<(), Error> {
        let kernels = c.kernels.iter().filter_map(|kernel| c.module.get_function(&kernel.name));
        let mut parameters = kernels.flat_map(clforge_ir::parameters);
        if !is_for_model && parameters.any(|each| each.ty().points_into(CONSTANT_SPACE)) {
            return Err(Error::Lacks {
                target: c.options.target.name,
                what: "`constant` pointer arguments from stock clang".into(),
                reason: "CUDA cannot pass a buffer in that address space".into(),
            });
        }
        gpu::stock::add_launches(c, &DIALECT)
    }
}
