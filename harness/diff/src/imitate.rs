//! Runs a kernel on this CPU as some device would: each step gives that device's own result.
//!
//! The calls that a run made are replayed on the device. Its results change the operands of later calls, so the kernel
//! runs again, until no result is new. If the outputs then equal the device's, the steps account for them.

use std::collections::{BTreeSet, HashSet};

use clforge_catalog::Type;
use clforge_check::values::pack;
use clforge_harness::worker::Failure;
use clforge_runtime::Argument;
use clforge_trace::{Answers, Call, Setting, Trace, Tracer, axes};

use crate::replay_kernel::{Form, split};
use crate::reproducer::Reproducer;

/// The limit on reruns of the kernel, and so on the length of a chain of dependent differences that can be followed.
pub(crate) const MAX_RERUNS: usize = 200;

pub(crate) struct Imitation {
    pub(crate) trace: Trace,
    pub(crate) answers: Answers,
    pub(crate) fused_sizes: usize,
    /// Whether the reruns converged within [`MAX_RERUNS`].
    pub(crate) is_settled: bool,
}

/// Two sets of types, each as the sum of their sizes: those in which the kernel may contract `a * b + c`, and those of
/// them that the device fuses.
pub(crate) fn contractions(tracer: &Tracer, reproducer: &mut Reproducer) -> [usize; 2] {
    let contracted = |form| if let Form::Contraction(ty) = form { Some(ty.scalar) } else { None };
    let scalars: BTreeSet<_> =
        tracer.traced.sites.iter().filter_map(|site| contracted(Form::of(&site.step)?)).collect();
    let fused = scalars
        .iter()
        .filter(|&&scalar| reproducer.fuses(scalar))
        .map(|scalar| scalar.size())
        .sum();
    [scalars.iter().map(|scalar| scalar.size()).sum(), fused]
}

pub(crate) fn imitate(
    tracer: &mut Tracer,
    reproducer: &mut Reproducer,
    setting: Setting,
) -> Result<Imitation, Failure> {
    let (mut answers, mut rounds) = (Answers::new(), 0);
    loop {
        let mut trace = tracer.run(Setting { answers: Some(&answers), ..setting })?;
        let calls = tracer.calls(&trace);
        let keys: HashSet<_> = calls.iter().map(|call| call.key).collect();
        answers.retain(|key, _| keys.contains(key));
        reproducer.answer(tracer, &calls, &mut answers);
        let agrees = |call: &Call| {
            call.results.is_empty()
                || answers.get(&call.key).is_none_or(|answer| answer == call.results)
        };
        let is_settled = calls.iter().all(agrees);
        rounds += 1;
        if is_settled || rounds == MAX_RERUNS {
            let pixels: Vec<_> = calls
                .iter()
                .filter_map(|call| pixel(tracer, call, answers.get(&call.key)?))
                .collect();
            for (image, offset, bytes) in pixels {
                if let Some(memory) = trace.outputs[image].get_mut(offset..offset + bytes.len()) {
                    memory.copy_from_slice(&bytes);
                }
            }
            return Ok(Imitation { trace, answers, fused_sizes: setting.fused_sizes, is_settled });
        }
    }
}

/// For an image write: the image's argument index, the pixel's offset, and the bytes that the device stores there.
fn pixel(tracer: &Tracer, call: &Call, answer: &[u64]) -> Option<(usize, usize, Vec<u8>)> {
    let form =
        Form::of(&tracer.traced.sites[call.site].step).filter(|_| call.results.is_empty())?;
    let (numbers, others) = split(form, call.operands);
    let index = *others.first()? as usize;
    let (Argument::Image { layout, .. }, Form::Builtin(overload)) =
        (tracer.work.arguments.get(index)?, form)
    else {
        return None;
    };
    let level = if let [_, _, Type::Numeric(_), _] = overload.parameters[..] {
        numbers[1][0] as u32
    } else {
        0
    };
    let (level, mut at) = (layout.each_level().nth(level as usize)?, [0; 4]);
    axes(layout.shape)
        .zip(&numbers[0])
        .for_each(|(axis, &coordinate)| at[axis] = coordinate as u32);
    let is_inside = at.iter().zip(level.extent).all(|(&coordinate, count)| coordinate < count);
    is_inside.then(|| {
        (index, level.offset(at), pack(layout.format.channel_type.storage().into(), answer))
    })
}
