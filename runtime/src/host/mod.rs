//! Runs kernels on this processor.

mod ffi;
mod in_place;
mod threads;

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clforge_catalog::{Arch, Kernel, Target, abi};

use crate::amd::Staged;
use crate::arrays::{has_surface, has_texture};
use crate::memory::{GAP, Plan};
use crate::{Argument, Error, Launch};
pub use ffi::use_default_floating_point;
pub use in_place::{InPlace, Operand};
use threads::{pool, spread};
pub use threads::{spawn_launcher, thread_count};

/// The most address space that is kept between launches.
const SPARE_LIMIT: usize = 256 << 20;

thread_local! {
    /// The last launch's memory. Faulting in new pages takes far longer than most kernels do.
    static SPARE: Cell<Option<ffi::Span>> = const { Cell::new(None) };
}

pub(crate) struct Program {
    code: ffi::Code,
    target: &'static Target,
}

impl Program {
    /// A GPU's code expects that GPU's images.
    pub(crate) fn load(object: &[u8], target: &'static Target) -> Result<Self, Error> {
        Ok(Self { code: ffi::Code::load(object).map_err(Error::Load)?, target })
    }

    /// Sets up the memory, and hands `drive` a function that runs a span of work-groups on the pool's
    /// current thread, and the number of groups.
    fn with_launch<T: Send>(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        drive: impl FnOnce(&(dyn Fn(u64, u64) + Sync), u64) -> T + Send,
    ) -> Result<(T, Vec<Vec<u8>>), Error> {
        let pool = pool()?;
        let staged = Staged::new(self.target, launch);
        let plan = Plan::new(kernel, &staged.launch, pool.current_num_threads(), GAP)?;
        let entry = self.code.entry(&abi::launch_symbol(&kernel.name)).map_err(Error::Load)?;
        let mut span = SPARE
            .take()
            .filter(|span| span.suits(&plan))
            .map_or_else(|| ffi::Span::new(&plan), Ok)
            .map_err(|error| Error::Unavailable(format!("cannot map the buffers: {error}")))?;
        let base = span.base();
        // The model's handle is the address of the descriptor, under the level.
        let handles = |index: usize, level: u32, descriptor: u64| match &launch.arguments[index] {
            Argument::Image { layout, .. } if self.target.arch == Arch::Nvptx => {
                [has_surface(layout), has_texture(layout)]
                    .map(|has| if has { descriptor | u64::from(level) << 48 } else { 0 })
            }
            _ => [0; 2],
        };
        plan.fill(base, &handles, &mut span.pages());
        let diverged = AtomicBool::new(false);
        let run = |first, end| {
            let local_memory = plan.local_memory(base, pool.current_thread_index().unwrap_or(0));
            if entry.call(&plan.addresses(base), first, end, local_memory) == abi::DIVERGED {
                diverged.store(true, Ordering::Relaxed);
            }
        };
        let value = pool.install(|| drive(&run, plan.groups));
        if diverged.into_inner() {
            return Err(Error::Diverged);
        }
        let mut results = plan.results(&span.pages())?;
        SPARE.set((plan.size <= SPARE_LIMIT).then_some(span));
        staged.complete(&mut results);
        Ok((value, results))
    }

    pub(crate) fn run(&self, kernel: &Kernel, launch: &Launch) -> Result<Vec<Vec<u8>>, Error> {
        let pool = pool()?;
        let ((), results) =
            self.with_launch(kernel, launch, |run, groups| spread(pool, run, groups))?;
        Ok(results)
    }

    pub(crate) fn time(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Vec<Vec<u8>>), Error> {
        self.with_launch(kernel, launch, |run, groups| {
            let once = |_| {
                let start = Instant::now();
                run(0, groups);
                start.elapsed()
            };
            (0..repeats).map(once).min().unwrap_or_default()
        })
    }
}
