//! Describes the kernel errors that a trace found, such as out-of-bounds accesses and divergent barriers.

use clforge_catalog::image::{Addressing, Filter, Layout, Sampler};
use clforge_compiler::trace::control::*;
use clforge_compiler::trace::{Step, Traced};
use clforge_runtime::Argument;

use crate::cause::{Cause, CauseKind, work_item};
use crate::tracer::unmark;
use crate::view::axes;
use crate::work::Work;

/// The name that messages use for an argument or a variable.
pub fn object_name<'a>(traced: &'a Traced, work: &'a Work, object: u64) -> Option<&'a str> {
    let number = object & !u64::from(TRACE_UNSHARED);
    match number.checked_sub(TRACE_FIRST_VARIABLE.into()) {
        Some(index) => traced.variables.get(index as usize).map(|each| each.name.as_str()),
        None => work.labels.get(number as usize).map(String::as_str),
    }
}

/// The verb that messages use for a memory access, such as "writes".
pub fn verb(step: &Step) -> &'static str {
    match step {
        Step::Write | Step::Copy { is_write: true } => "writes",
        Step::Atomic { is_write: true, .. } => "atomically updates",
        _ => "reads",
    }
}

/// Describes the work-item and the site of `mark`, as in "work-item (3) at k.cl:7:5".
pub fn whereabouts(traced: &Traced, work: &Work, mark: u64) -> String {
    let (site, item) = unmark(mark);
    format!("{} at {}", work_item(&work.global_id(item)), traced.sites[site].place)
}

/// A cause that blames the kernel, at the site and in the work-item of `mark`.
pub fn cause_at(traced: &Traced, work: &Work, mark: u64, kind: CauseKind, text: String) -> Cause {
    let (site, item) = unmark(mark);
    let place = Some(traced.sites[site].place.clone());
    let work_item = Some(work.global_id(item));
    Cause { kind, allowed: false, devices: Vec::new(), place, work_item, text }
}

fn listed<T: ToString>(values: impl Iterator<Item = T>) -> String {
    format!("({})", values.map(|value| value.to_string()).collect::<Vec<_>>().join(", "))
}

fn addressing_of(bits: u64) -> &'static str {
    let mask = Addressing::NAMED.iter().fold(0, |mask, &(_, mode)| mask | mode as u64);
    let named = Addressing::NAMED.iter().find(|&&(_, mode)| bits & mask == mode as u64);
    named.map_or("NONE", |&(_, mode)| name_of(mode, &Addressing::NAMED))
}

fn is_normalized(sampler: u64) -> bool {
    let [with, without] =
        [true, false].map(|each| Sampler::new(each, Addressing::None, Filter::Nearest).bits());
    sampler & (with ^ without) != 0
}

/// The kind and the description of an invalid access to the image `name`.
fn of_image(fault: &trace_fault, verb: &str, name: &str, image: &Layout) -> (CauseKind, String) {
    let [first, second, _, fourth, fifth] = fault.details;
    let which = format!("{name}, which is {image}");
    match fault.kind as u32 {
        TRACE_OUTSIDE_IMAGE => {
            let at = listed(axes(image.shape).map(|axis| fault.details[axis] as i64));
            let more = match (fourth as i64, fifth as i64) {
                (0, 0) => String::new(),
                (level, 0) => format!(" of level {level}"),
                (_, sample) => format!(", sample {sample},"),
            };
            (CauseKind::OutOfBounds, format!("it {verb} the pixel {at}{more} of {which}"))
        }
        TRACE_SAMPLED_OUTSIDE => {
            let coordinates = fault.details[..image.shape.dimensions()].iter();
            let at = listed(coordinates.map(|&bits| f32::from_bits(bits as u32)));
            let unit = if is_normalized(fourth) { "normalized " } else { "" };
            let mode = addressing_of(fourth);
            let filter =
                if fourth & Filter::Linear as u64 != 0 { " and a linear filter" } else { "" };
            let text = format!(
                "with CLK_ADDRESS_{mode}{filter} it reads the {unit}coordinates {at} of {which}"
            );
            (CauseKind::OutOfBounds, text)
        }
        TRACE_UNSUITED_SAMPLER => {
            let (is_linear, mode) = (first & Filter::Linear as u64 != 0, addressing_of(first));
            let rule = match (second != 0, is_normalized(first)) {
                (true, true) => "integer coordinates need CLK_NORMALIZED_COORDS_FALSE".into(),
                (true, _) if is_linear => "integer coordinates need CLK_FILTER_NEAREST".into(),
                (_, false) if mode.ends_with("REPEAT") => {
                    format!("CLK_ADDRESS_{mode} needs CLK_NORMALIZED_COORDS_TRUE")
                }
                _ => String::from("read_imagei and read_imageui need CLK_FILTER_NEAREST"),
            };
            (CauseKind::InvalidImageAccess, format!("it reads {name}, and {rule}"))
        }
        _ => {
            let color = match first as u32 {
                TRACE_INT_COLOR => "signed integer",
                TRACE_UINT_COLOR => "unsigned integer",
                _ => "floating-point",
            };
            (CauseKind::InvalidImageAccess, format!("it {verb} {color} colours in {which}"))
        }
    }
}

/// Describes an error that a trace found. `is_cut_short` says that the trace ended work-items early, and so did not
/// count every error.
pub fn describe(traced: &Traced, work: &Work, fault: &trace_fault, is_cut_short: bool) -> Cause {
    const DIVERGED: &str = "The work-items of a group did not all come to the same barrier";
    let cause = |kind, text| cause_at(traced, work, fault.mark, kind, text);
    let verb = verb(&traced.sites[unmark(fault.mark).0].step);
    let (name, [first, second, third, ..]) =
        (object_name(traced, work, fault.object), fault.details);
    let (name, signed) = (name.ok_or("memory"), first as i64);
    let (kind, what) = match (fault.kind as u32, name, work.arguments.get(fault.object as usize)) {
        (TRACE_MISSED_BARRIER, ..) => {
            let text =
                format!("{DIVERGED}: {first} of {second} wait here, and the others have ended");
            return cause(CauseKind::DivergentBarrier, text);
        }
        (TRACE_OTHER_BARRIER, ..) => {
            let other = whereabouts(traced, work, first);
            let text = format!("{DIVERGED}: this one waits here, and {other}");
            return cause(CauseKind::DivergentBarrier, text);
        }
        (TRACE_MISALIGNED, Ok(name) | Err(name), _) => (
            CauseKind::Misaligned,
            format!(
                "it {verb} {second} bytes at offset {signed} of {name}, through a pointer that must be aligned to {third}"
            ),
        ),
        (TRACE_OUTSIDE_MEMBER, Ok(name) | Err(name), _) => (
            CauseKind::OutOfBounds,
            format!("it {verb} element {signed} of an array of {second} in {name}"),
        ),
        (_, Ok(name), Some(Argument::Image { layout, .. })) => of_image(fault, verb, name, layout),
        (_, Ok(name), _) => (
            CauseKind::OutOfBounds,
            format!("it {verb} {second} bytes at offset {signed} of {name}, which has {third}"),
        ),
        (_, Err(_), _) => (
            CauseKind::OutOfBounds,
            format!("it {verb} {second} bytes that are in no argument and no variable"),
        ),
    };
    let (head, others) = match kind {
        CauseKind::OutOfBounds => ("An access is out of bounds", "outside an object"),
        CauseKind::Misaligned => ("An access is misaligned", "of this kind"),
        _ => ("An access of an image is undefined", "of this kind"),
    };
    let rank = match fault.count {
        count if is_cut_short => format!("the first of at least {count}"),
        1 => "the only one".into(),
        count => format!("the first of {count}"),
    };
    cause(kind, format!("{head}: {what}. It is {rank} {others}"))
}

/// OpenCL's name for a sampler's mode, from a table of such names.
pub fn name_of<T: PartialEq>(value: T, names: &[(&'static str, T)]) -> &'static str {
    names.iter().find(|(_, named)| *named == value).map_or("", |(name, _)| name)
}
