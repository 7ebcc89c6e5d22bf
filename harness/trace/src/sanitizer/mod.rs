//! Runs launches under the sanitizer. docs/sanitize.md says what that finds.

mod findings;
mod memory;

use std::ops::Range;

use clforge_compiler::Inlining;
use clforge_compiler::trace::control::{TRACE_ITERATIONS_AFTER_FAULT, trace_control};
use clforge_compiler::trace::{Mode, Traced};
use clforge_harness::worker::{BuiltProgram, Compiler, Failure, LibraryChoice, Worker};
use clforge_harness::{BuildRequest, Error};
use clforge_runtime::{Argument, Device};

use self::findings::Observed;
pub use self::findings::{Finding, OtherSite};
use self::memory::Plan;
use crate::tracer::faults_of;
use crate::work::Work;

/// Some kernels of a program, compiled with the sanitizer's checks.
pub struct Sanitizer {
    /// The instrumented module, and its sites.
    pub traced: Traced,
    program: BuiltProgram,
}

/// What the sanitizer found in one launch.
pub struct Sanitized {
    /// One finding for each site, with the errors first and the likeliest cause first among those.
    pub findings: Vec<Finding>,
    /// Why some checks were left out, if any were.
    pub lack: Option<String>,
    /// For each argument, the bytes that are still unwritten.
    pub unwritten: Vec<Vec<Range<usize>>>,
}

impl Sanitizer {
    /// Instruments and compiles these kernels in the worker.
    pub fn new(
        worker: &mut Worker,
        request: &BuildRequest,
        kernels: &[String],
    ) -> Result<Self, Error> {
        let traced = worker.trace(request.spir()?, kernels, Mode::Sanitize)?;
        let program =
            worker.build(&traced.module, &LibraryChoice::Own, Device::host()?, Inlining::On)?;
        Ok(Self { traced, program })
    }

    /// Runs one launch. The program's own variables keep their values from the worker's last launch of it.
    pub fn run(&self, worker: &mut Worker, work: &Work) -> Result<Sanitized, Failure> {
        let plan = Plan::new(&self.traced, work)?;
        let mut launch = work.launch(Argument::UNSET, plan.arguments(&self.traced, work));
        for argument in &mut launch.arguments[..work.arguments.len()] {
            if let Argument::Buffer { read_back, .. } | Argument::Image { read_back, .. } = argument
            {
                *read_back = false;
            }
        }
        // A timed launch runs its groups in order on one core.
        let own = worker.time(&self.program, launch, 1)?.1.split_off(work.arguments.len());
        let control: trace_control =
            bytemuck::pod_read_unaligned(&own[0][..size_of::<trace_control>()]);
        let observed = Observed {
            traced: &self.traced,
            work,
            control: &control,
            site_flags: bytemuck::pod_collect_to_vec(
                &own[0][own[0].len() - 8 * self.traced.sites.len()..],
            ),
            is_cut_short: control.iterations_after_fault >= TRACE_ITERATIONS_AFTER_FAULT.into(),
        };
        let lack = "it has too many faults, barriers or pending copies for all to be followed";
        Ok(Sanitized {
            findings: observed.findings(faults_of(&control)),
            lack: (control.is_incomplete != 0).then(|| lack.into()),
            unwritten: plan.unwritten(&own[6]),
        })
    }
}
