//! Launches the kernels of a program on this CPU.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clforge_catalog::{Artifact, Kernel, Target, Vectorization, abi};

use super::ffi::LinkedCode;
use super::frame::Frame;
use super::pool::Pool;
use super::sharing::{self, History};
use super::threads::on_launching_thread;
use super::{guarded, in_place};
use crate::backend::interface::Executable;
use crate::error::Error;
use crate::launch::{Launch, NdRange, Outputs};

/// How the memory of a launch is allocated.
enum Placement {
    /// Buffers lie between inaccessible pages, and images have the layout that this target's code expects.
    Guarded(&'static Target),
    /// Buffers lie on the heap, or stay in the caller's memory if they are shared.
    InPlace,
}

/// Code that is linked into this process.
pub(crate) struct HostProgram {
    code: LinkedCode,
    placement: Placement,
    /// What the launches of each kernel have taken. It is empty for a program with guard pages, which uses all threads.
    histories: HashMap<String, History>,
}

impl HostProgram {
    pub(super) fn guarded(object: &[u8], target: &'static Target) -> Result<Self, Error> {
        let code = LinkedCode::load(object, &[]).map_err(Error::Load)?;
        Ok(Self { code, placement: Placement::Guarded(target), histories: HashMap::new() })
    }

    /// Loads an object for launches without guard pages. `parts` are further objects, whose functions it calls.
    pub(crate) fn in_place(artifact: &Artifact, parts: &[Vec<u8>]) -> Result<Self, Error> {
        let mut code = LinkedCode::load(&artifact.code, parts).map_err(Error::Load)?;
        for kernel in &artifact.kernels {
            code.resolve(&kernel.name).map_err(Error::Load)?;
        }
        let histories =
            artifact.kernels.iter().map(|it| (it.name.clone(), History::default())).collect();
        Ok(Self { code, placement: Placement::InPlace, histories })
    }

    /// Runs a launch once on all cores, or with `repeats` measures the shortest of that many runs on one core.
    fn launch(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        repeats: Option<usize>,
    ) -> Result<(Duration, Outputs), Error> {
        let entry = self.code.entry(&kernel.name).map_err(Error::Load)?;
        let execute = |frame: &Frame| {
            let diverged = AtomicBool::new(false);
            let run = |thread, groups: Range<u64>| {
                let local_memory = (frame.local_memory)(thread);
                if entry.call(&frame.addresses, groups.start, groups.end, local_memory)
                    == abi::DIVERGED
                {
                    diverged.store(true, Ordering::Relaxed);
                }
            };
            let timed = |_| {
                let start = Instant::now();
                run(0, 0..frame.groups);
                start.elapsed()
            };
            let time = on_launching_thread(|| match repeats {
                Some(repeats) => (0..repeats).map(timed).min().unwrap_or_default(),
                None => {
                    let (unknown, items) = (History::default(), launch.range.items());
                    let history = self.histories.get(&kernel.name).unwrap_or(&unknown);
                    let (pool, groups) = (Pool::shared(), frame.groups);
                    // Keeping every thread busy matters more than full vectors.
                    let most = 1 << (groups / pool.size() as u64).max(1).ilog2();
                    let step = groups_in_a_vector(kernel, &launch.range).min(most);
                    let run = |thread, span: Range<u64>| {
                        run(thread, span.start * step..groups.min(span.end * step))
                    };
                    sharing::run_all(pool, &run, groups.div_ceil(step), items, history);
                    Duration::ZERO
                }
            })?;
            if diverged.into_inner() { Err(Error::Diverged) } else { Ok(time) }
        };
        match self.placement {
            Placement::Guarded(target) => guarded::launch(target, kernel, launch, &execute),
            Placement::InPlace => in_place::launch(kernel, launch, &execute),
        }
    }
}

/// The number of neighbouring work-groups that a kernel runs as one to fill its vectors, which is a power of two. They only
/// do so on one thread.
fn groups_in_a_vector(kernel: &Kernel, range: &NdRange) -> u64 {
    match (&kernel.vectorization, range.local) {
        (Some(Vectorization::Vector { width, dimension: 0 }), Some([row, ..]))
            if kernel.ignores_groups && row < u64::from(*width) =>
        {
            u64::from(*width) >> row.trailing_zeros()
        }
        _ => 1,
    }
}

impl Executable for HostProgram {
    fn run(&self, kernel: &Kernel, launch: &Launch) -> Result<Outputs, Error> {
        Ok(self.launch(kernel, launch, None)?.1)
    }

    fn time(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Outputs), Error> {
        self.launch(kernel, launch, Some(repeats))
    }

    fn can_alias(&self) -> bool {
        matches!(self.placement, Placement::Guarded(_))
    }

    fn can_share_memory(&self) -> bool {
        true
    }
}
