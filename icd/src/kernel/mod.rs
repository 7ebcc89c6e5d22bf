//! Creates kernel objects, and computes their limits.

pub(crate) mod arguments;
mod binding;
pub(crate) mod launch;
pub(crate) mod queries;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clforge_catalog::abi::SUB_GROUP_SIZE;
use clforge_compiler::Interface;
use clforge_runtime::{KERNEL_STACK, NdRange};
use parking_lot::Mutex;

use crate::cl::*;
use crate::context::{Context, InContext};
use crate::error::{Error, OrFail, Result, ensure};
use crate::ffi::{Out, Text};
use crate::handle::{self, Handle, object};
use crate::program::ProgramObject;
use crate::program::executable::Executable;
use binding::Binding;

pub(crate) struct Kernel {
    handle: Handle,
    program: Arc<ProgramObject>,
    executable: Arc<Executable>,
    /// A token that prevents the program from being rebuilt while this kernel exists.
    attachment: Arc<()>,
    index: usize,
    arguments: Mutex<Vec<Option<Binding>>>,
    /// Whether the application has ever said that the kernel reaches memory which is no argument.
    has_indirect_access: AtomicBool,
}
object!(Kernel, _cl_kernel, "kernel", CL_INVALID_KERNEL);

impl InContext for Kernel {
    fn context(self: &Arc<Self>) -> Option<&Arc<Context>> {
        Some(&self.program.context)
    }
}

impl Kernel {
    fn new(
        program: Arc<ProgramObject>,
        built: (Arc<Executable>, Arc<()>),
        index: usize,
    ) -> Arc<Self> {
        let (executable, attachment) = built;
        let arguments = Mutex::new(vec![None; executable.kernels[index].declared.len()]);
        handle::register(|handle| Self {
            handle,
            program,
            executable,
            attachment,
            index,
            arguments,
            has_indirect_access: false.into(),
        })
    }

    fn interface(&self) -> &Interface {
        &self.executable.kernels[self.index]
    }

    /// The kernel's maximum work-group size. With barriers, a whole work-group's private memory must fit on one stack.
    fn max_group_size(&self) -> usize {
        let fitting = self.interface().kernel.stack.items_within(KERNEL_STACK);
        let most = fitting.clamp(1, NdRange::MAX_GROUP_SIZE) as usize;
        if most < SUB_GROUP_SIZE as usize { most } else { 1 << most.ilog2() }
    }

    /// The size in bytes of a work-group's local memory, including the `local` arguments.
    fn local_memory(&self) -> usize {
        let arguments = self.arguments.lock();
        let sizes = arguments.iter().flatten().filter_map(Binding::local_size);
        sizes.fold(self.interface().kernel.local_size, usize::saturating_add)
    }
}

pub(crate) fn create(program: Arc<ProgramObject>, name: Text) -> Result<Arc<Kernel>> {
    let built = program.executable()?;
    let name = name.or_fail(CL_INVALID_VALUE, "the name is null")?;
    let index = built.0.kernels.iter().position(|each| each.kernel.name.as_bytes() == name);
    let cause = || format!("the program has no kernel `{}`", String::from_utf8_lossy(&name));
    Ok(Kernel::new(
        program,
        built,
        index.ok_or_else(|| Error::new(CL_INVALID_KERNEL_NAME, cause()))?,
    ))
}

pub(crate) fn create_all(
    program: Arc<ProgramObject>,
    room: u32,
    list: Out<cl_kernel>,
    count: Out<u32>,
) -> Result {
    let built = program.executable()?;
    let total = built.0.kernels.len();
    if !list.is_null() {
        ensure(room as usize >= total, CL_INVALID_VALUE, "the list has too little room")?;
        for index in 0..total {
            list.set_at(index, handle::give(&Kernel::new(program.clone(), built.clone(), index)));
        }
    }
    count.set(total as u32);
    Ok(())
}

pub(crate) fn copy(kernel: Arc<Kernel>) -> Result<Arc<Kernel>> {
    let built = (kernel.executable.clone(), kernel.attachment.clone());
    let copy = Kernel::new(kernel.program.clone(), built, kernel.index);
    copy.arguments.lock().clone_from(&kernel.arguments.lock());
    let has_indirect_access = kernel.has_indirect_access.load(Ordering::Relaxed);
    copy.has_indirect_access.store(has_indirect_access, Ordering::Relaxed);
    Ok(copy)
}
