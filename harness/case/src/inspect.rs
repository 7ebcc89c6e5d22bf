//! Traces the tests of a case file, to find kernel bugs that the outputs may not show.

use std::time::Duration;

use clforge_compiler::Inlining;
use clforge_compiler::trace::Mode;
use clforge_harness::worker::{Compiler, Failure, LibraryChoice, Worker};
use clforge_harness::{BuildRequest, Error};
use clforge_runtime::{Device, NdRange};
use clforge_trace::{Cause, Setting, TRACE_SLOWDOWN, Trace, Work, faults, launch};

use crate::parse::Test;

/// What the trace of one test shows.
pub(crate) struct Inspection {
    /// The first out-of-bounds access or divergent barrier.
    pub(crate) fault: Option<Cause>,
    /// The first operation that OpenCL leaves undefined and clforge's CPU targets define.
    pub(crate) unportable: Option<Cause>,
    /// Whether the program may behave differently on a device with another sub-group size.
    pub(crate) uses_sub_groups: bool,
}

/// Traces the tests in order, as a device would run them. Each comes with a flag that says whether it is known to
/// terminate. Such a test gets more time if it exceeds `time_limit`, which is the worker's limit.
pub(crate) fn inspect(
    worker: &mut Worker,
    request: &BuildRequest,
    tests: &[(&Test, bool)],
    time_limit: Duration,
) -> Result<Vec<Result<Inspection, Failure>>, Error> {
    let interfaces = worker.interfaces(request.spir()?)?;
    let work = |&(test, _): &(&Test, bool)| {
        let mut work = test.work(&interfaces).map_err(Error::Input)?;
        // Where a test gives no local size, leave the choice to this CPU, which chooses as the device did.
        let local =
            test.settings.range.local.or(work.kernel.required_group_size).and(work.range.local);
        work.range = NdRange { local, ..work.range };
        Ok(work)
    };
    let works = tests.iter().map(work).collect::<Result<Vec<_>, Error>>()?;
    let mut kernels = Vec::from_iter(works.iter().map(|work| work.kernel.name.clone()));
    kernels.sort();
    kernels.dedup();
    let traced = worker.trace(request.spir()?, &kernels, Mode::Checks)?;
    let program =
        worker.build(&traced.module, &LibraryChoice::Own, Device::host()?, Inlining::Off)?;
    let uses_sub_groups = traced.uses_sub_groups();

    let inspect = |(work, &(_, ends)): (&Work, &(&Test, bool))| {
        let run = |worker: &mut Worker| {
            Trace::of(worker, &program, work, launch(&traced, work, Setting::default()))
        };
        let trace = match run(worker) {
            Err(Failure::TimedOut(_)) if ends => run(&mut Worker::new(time_limit * TRACE_SLOWDOWN)),
            trace => trace,
        }?;
        let [fault, unportable] = [trace.fault, trace.unportable].map(|fault| {
            fault.map(|fault| faults::describe(&traced, work, &fault, trace.is_cut_short))
        });
        Ok(Inspection { fault, unportable, uses_sub_groups })
    };
    Ok(works.iter().zip(tests).map(inspect).collect())
}
