//! Compares vector code with scalar code, and observes which of the two each launch has run.
//!
//! Every kernel gets a probe, in which each work-item adds 1 to a counter of its work-group. That is a deliberate race.
//! Work-items that run one after another are all counted, whereas the lanes of a vector all load before any of them stores.

use clforge_catalog::Target;
use clforge_compiler::{Inlining, Source};
use clforge_harness::Device;
use clforge_harness::worker::{BuiltProgram, Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;
use regex::Regex;

use crate::is_deep;

/// It finds the work-group from the global ids, so that a kernel which has no use for work-groups still has none.
const PROBE: &str = "
  probe[(get_global_id(0) - get_global_offset(0)) / group_size.x +
        (get_global_id(1) - get_global_offset(1)) / group_size.y * get_global_size(0)] += 1;";

/// A program, and the worker that runs it.
pub(super) struct Built {
    worker: Worker,
    program: BuiltProgram,
}

impl Built {
    pub(super) fn new(
        target: &'static Target,
        source: &str,
        inlining: Inlining,
    ) -> Result<Self, Failed> {
        let spir =
            Source::new("lanes.cl", source).to_spir(&["-w".into(), "-cl-std=CL3.0".into()])?.module;
        let mut worker = Worker::new(4 * DEFAULT_TIME_LIMIT);
        let program = worker.build(&spir, &LibraryChoice::Own, Device::open(target)?, inlining)?;
        Ok(Self { worker, program })
    }

    /// Returns the first buffer or image that the launch reads back.
    pub(super) fn run(&mut self, launch: Launch) -> Result<Vec<u8>, Failed> {
        Ok(self.worker.run(&self.program, launch)?.swap_remove(0))
    }

    /// Runs a kernel that has the probe. Also returns whether some work-items ran in the lanes of a vector.
    pub(super) fn run_probed(&mut self, mut launch: Launch) -> Result<(Vec<u8>, bool), Failed> {
        let items = launch.range.global.iter().product::<u64>() as usize;
        let [x, y, _] = launch.range.local.ok_or("the probe needs a local size")?;
        launch.arguments.extend([
            Argument::Value(bytemuck::bytes_of(&[x as u32, y as u32]).into()),
            Argument::Buffer { bytes: vec![0; 4 * items], alignment: 4, read_back: true },
        ]);
        let mut outputs = self.worker.run(&self.program, launch)?;
        let counts: Vec<u32> = bytemuck::pod_collect_to_vec(&outputs.pop().ok_or("no probe")?);
        let counted = counts.iter().sum::<u32>() as usize;
        assert!((1..=items).contains(&counted), "{counted} of {items} work-items were counted");
        let is_vector = counted < items;
        Ok((outputs.swap_remove(0), is_vector))
    }
}

/// Adds the probe to each kernel of `source`.
pub(super) fn with_probe(source: &str) -> Result<String, Failed> {
    let head = Regex::new(r"(kernel void \w+\([^)]*)\) \{")?;
    Ok(head
        .replace_all(source, format!("$1, uint2 group_size, global uint *probe) {{{PROBE}"))
        .into())
}

fn describe(launch: &Launch) -> String {
    format!("{} over {:?}", launch.kernel, launch.range)
}

/// Makes each launch with the builtins inlined and without, which vectorises nothing. Fails if the results differ.
/// Returns whether the inlined program ran vector code, for each launch.
pub(super) fn compare(
    target: &'static Target,
    source: &str,
    launches: &[Launch],
) -> Result<Vec<bool>, Failed> {
    compare_builds(target, source, [Inlining::On, Inlining::Off], launches)
}

fn compare_builds(
    target: &'static Target,
    source: &str,
    inlining: [Inlining; 2],
    launches: &[Launch],
) -> Result<Vec<bool>, Failed> {
    let probed = with_probe(source)?;
    let [tested, reference] = inlining.map(|inlining| Built::new(target, &probed, inlining));
    let (mut tested, mut reference) = (tested?, reference?);
    // The nightly run also compares the kernels as they are written, as the probe changes their cost.
    let mut plain = is_deep().then(|| Built::new(target, source, inlining[0])).transpose()?;
    let one = |launch: &Launch| {
        let failed = |what: &str| Failed::from(format!("{}: {what}\n{source}", describe(launch)));
        let crashed = |cause: Failed| failed(cause.message().unwrap_or_default());
        let (expected, is_vector) = reference.run_probed(launch.clone())?;
        if is_vector {
            return Err(failed("the reference ran vector code"));
        }
        let (actual, is_vector) = tested.run_probed(launch.clone()).map_err(crashed)?;
        let plain = plain.as_mut().map(|plain| plain.run(launch.clone()).map_err(crashed));
        for output in [Some(actual), plain.transpose()?].into_iter().flatten() {
            if let Some(at) = expected.iter().zip(output).position(|(&a, b)| a != b) {
                return Err(failed(&format!("the results differ at byte {at}")));
            }
        }
        Ok(is_vector)
    };
    launches.iter().map(one).collect()
}

/// Fails unless every launch ran vector code. `are_vector` is what [`compare`] returned.
pub(super) fn all_vector(launches: &[Launch], are_vector: &[bool]) -> Result<(), Failed> {
    let scalar = launches.iter().zip(are_vector).filter(|(_, is_vector)| !**is_vector);
    match Vec::from_iter(scalar.map(|(launch, _)| describe(launch)))[..] {
        [] => Ok(()),
        ref all => Err(format!("only scalar code ran in {}", all.join(", ")).into()),
    }
}

/// A comparison fails if both sides are scalar code, if both are vector code, and if the vector code is wrong.
pub(super) fn can_fail(target: &'static Target) -> Result<(), Failed> {
    use Inlining::{Off, On};
    // `wrong` races with its neighbour, so it stands for a kernel that the vectoriser has miscompiled.
    let kernels = [("right", "1"), ("wrong", "out[get_global_id(0)]")];
    let source = String::from_iter(kernels.map(|(name, value)| {
        format!(
            "kernel void {name}(global uint *out, uint n) {{
               uint x = get_global_id(0);
               for (uint r = 0; r < n; r++) x = x * x + r;
               out[get_global_id(0) + 1] = x + {value}; }}\n"
        )
    }));
    let failure = |kernel: &str, inlining| {
        let launches = [Launch::new(
            kernel,
            NdRange { local: Some([64, 1, 1]), ..NdRange::linear(64) },
            vec![
                Argument::Buffer { bytes: vec![0; 4 * 65], alignment: 4, read_back: true },
                Argument::Value(5_u32.to_le_bytes().into()),
            ],
        )];
        let are_vector = compare_builds(target, &source, inlining, &launches);
        let failure = are_vector.and_then(|are_vector| all_vector(&launches, &are_vector)).err()?;
        failure.message().map(String::from)
    };
    assert_eq!(failure("right", [On, Off]), None);
    for (kernel, inlining, words) in [
        ("right", [Off, Off], "only scalar code ran"),
        ("right", [On, On], "the reference ran vector code"),
        ("wrong", [On, Off], "the results differ at byte 8"),
    ] {
        let message = failure(kernel, inlining);
        assert!(message.as_ref().is_some_and(|text| text.contains(words)), "{message:?}");
    }
    Ok(())
}
