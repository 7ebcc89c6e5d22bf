//! Reduces a call that violates the specification to a small case file that reproduces the bug.

use std::fs;

use clforge_case::picture::in_a_file_name;
use clforge_case::{Runner, Status, Strictness, image_text, sampler_text};
use clforge_catalog::image::Layout;
use clforge_catalog::{Bound, Catalog, Numeric, Overload, Scalar, Type, Width};
use clforge_check::Assessment;
use clforge_check::values::{literal, show, unpack};
use clforge_compiler::Inlining;
use clforge_harness::Error;
use clforge_harness::worker::LibraryChoice;
use clforge_oracle::float::Format;
use clforge_oracle::integer_value;
use clforge_toolchain::{self as toolchain, write_atomically};
use clforge_trace::axes;

use crate::diverge::Lane;
use crate::findings::Case;
use crate::options::Diff;
use crate::replay_kernel::{Form, PRAGMA, ReplayKernel};
use crate::reproducer::Reproducer;

/// The largest side, in pixels, of the part of an image that a case file includes.
const LARGEST_CROP: u32 = 64;

/// One call, and the lane of its results that matters.
#[derive(Clone)]
struct Trial {
    replay: ReplayKernel<'static>,
    image: Option<(Layout, Vec<u8>)>,
    operands: Vec<Vec<u64>>,
    lane: usize,
}

impl Trial {
    fn replay(&self) -> ReplayKernel<'_> {
        ReplayKernel {
            image: self.image.as_ref().map(|(layout, pixels)| (*layout, &pixels[..])),
            ..self.replay.clone()
        }
    }

    /// Runs the call. If the chosen lane violates the specification, returns the device's results and the assessment of
    /// each.
    fn failure(&self, reproducer: &mut Reproducer) -> Option<(Vec<u64>, Vec<Assessment>)> {
        let replay = self.replay();
        let results = reproducer
            .ask(&[(&replay, std::slice::from_ref(&self.operands))])
            .pop()?
            .ok()?
            .pop()?;
        let assessments = replay.assess(&self.operands, &results, &reproducer.claims)?;
        assessments[self.lane].breach.is_some().then_some((results, assessments))
    }

    fn lanes(&self) -> usize {
        self.replay().results()[0].width.lanes()
    }

    /// This call with only the `picked` lanes of its operands, in the overload of that width. `own` is the new index of
    /// the failing lane.
    fn with_lanes(&self, picked: &[usize], own: usize) -> Option<Self> {
        let (width, old) = (Width::of(picked.len())?, self.lanes());
        let narrow = |ty: Numeric| if ty.width == Width::One { ty } else { ty.scalar.by(width) };
        let form = match self.replay.form {
            Form::Builtin(overload) => Form::Builtin(with_width(overload, narrow)?),
            Form::Divide(ty) => Form::Divide(narrow(ty)),
            _ => return None,
        };
        let pick = |lanes: &Vec<u64>| {
            if lanes.len() == 1 {
                lanes.clone()
            } else {
                picked.iter().map(|&lane| lanes[lane]).collect()
            }
        };
        let constants =
            self.replay.constants.iter().map(|known| known.as_ref().map(pick)).collect();
        let (operands, lane) =
            (self.operands.iter().map(pick).collect(), self.lane / old * picked.len() + own);
        Some(Self {
            replay: ReplayKernel { form, constants, ..self.replay.clone() },
            operands,
            lane,
            image: None,
        })
    }

    /// Simpler forms of the call, simplest first: the failing lane alone, then paired with each neighbour, then filling
    /// a whole vector with at most one neighbour.
    fn narrower(&self) -> Vec<Self> {
        let (count, own) = (self.lanes(), self.lane % self.lanes());
        let others = || (0..count).filter(move |&other| other != own);
        let beside = |other: usize| {
            Vec::from_iter((0..count).map(|lane| if lane == other { other } else { own }))
        };
        let pairs = others().filter_map(|other| self.with_lanes(&[own, other], 0));
        let wide = [own]
            .into_iter()
            .chain(others())
            .filter_map(|other| self.with_lanes(&beside(other), own));
        self.with_lanes(&[own], 0).into_iter().chain(pairs).chain(wide).collect()
    }

    /// This read, with the image cropped to `side` pixels along each axis around the coordinates.
    fn cropped(&self, (layout, pixels): (Layout, &[u8]), side: u32) -> Self {
        let (level, ty) = (layout.level(0), self.replay.form.operands()[0]);
        let (mut operands, mut corner, mut extent) = (self.operands.clone(), [0; 4], [1; 3]);
        let is_normalized = self.replay.sampler.is_some_and(|(sampler, _)| sampler.normalized);
        for (lane, axis) in axes(layout.shape).enumerate() {
            extent[axis] = side.min(level.extent[axis]);
            let (bits, real) = (&mut operands[0][lane], Format::of(Scalar::Float));
            let at = if ty.scalar.is_float() {
                real.value(*bits)
            } else {
                integer_value(ty.scalar, *bits) as f64
            };
            if !is_normalized && self.replay.constants[0].is_none() {
                corner[axis] =
                    (at as u32).saturating_sub(side / 2).min(level.extent[axis] - extent[axis]);
                let moved = at - f64::from(corner[axis]);
                *bits = if ty.scalar.is_float() {
                    real.nearest(moved)
                } else {
                    moved as i64 as u64 & ty.scalar.mask()
                };
            }
        }
        let small = clforge_launches::layout(layout.shape, layout.format, extent);
        let source = |at: [u32; 4]| {
            &pixels[level.offset(std::array::from_fn(|axis| corner[axis] + at[axis]))..]
                [..layout.format.size()]
        };
        Self {
            image: Some((small, small.level(0).places().flat_map(source).copied().collect())),
            operands,
            ..self.clone()
        }
    }
}

fn with_width(
    overload: &Overload,
    narrow: impl Fn(Numeric) -> Numeric,
) -> Option<&'static Overload> {
    let change = |&ty: &Type| match ty {
        Type::Pointer(pointer) => ty
            .element()
            .map_or(ty, |element| pointer.space.pointer(pointer.qualifier, narrow(element))),
        _ => ty.numeric().map_or(ty, |ty| narrow(ty).into()),
    };
    let (result, parameters) =
        (change(&overload.result), Vec::from_iter(overload.parameters.iter().map(change)));
    let name = overload.name.replacen(
        &format!("convert_{}", overload.result),
        &format!("convert_{result}"),
        1,
    );
    Catalog::get()
        .overloads()
        .iter()
        .find(|each| each.name == name && each.parameters == parameters)
}

fn numbers(scalar: Scalar, lanes: &[u64]) -> String {
    lanes.iter().map(|&bits| literal(scalar, bits)).collect::<Vec<_>>().join(" ")
}

/// The text of the case file, in which `items` work-items all make the call.
fn text(
    trial: &Trial,
    (results, assessments): &(Vec<u64>, Vec<Assessment>),
    reproducer: &Reproducer,
    items: usize,
) -> Option<String> {
    let (replay, Assessment { scalar, right, bound, breach, .. }) =
        (trial.replay(), &assessments[trial.lane]);
    let repeat = if items > 1 { "repeat " } else { "" };
    // The bound is measured from the exact result, and the expected value is up to half a ULP from that.
    let tolerance = match *bound {
        Bound::Ulp(ulps) if scalar.is_float() => format!(" tolerance {} ulp", (ulps + 0.5).floor()),
        Bound::Absolute(distance) if scalar.is_float() => format!(" tolerance {distance:e}"),
        _ => String::new(),
    };
    let mut arguments = Vec::new();
    if let Some(sink) = replay.sink(items) {
        let pixel: Vec<_> = assessments.iter().map(|each| each.right).collect::<Option<_>>()?;
        arguments.push(
            image_text(&sink, &format!("{repeat}{}", numbers(*scalar, &pixel)))? + &tolerance,
        );
    } else {
        arguments.push(format!(
            "buffer {scalar}[{items}] {repeat}{}{tolerance}",
            literal(*scalar, (*right)?)
        ));
        if let Some((layout, pixels)) = replay.image {
            let storage = layout.format.channel_type.storage();
            arguments
                .push(image_text(&layout, &numbers(storage, &unpack(storage.into(), pixels)))?);
        }
        arguments.extend(
            replay
                .sampler
                .filter(|(_, is_constant)| !is_constant)
                .map(|(sampler, _)| sampler_text(sampler)),
        );
    }
    arguments.extend(replay.variables().map(|(index, ty)| {
        format!("buffer {ty}[{items}] {repeat}{}", numbers(ty.scalar, &trial.operands[index]))
    }));
    let lines: String = arguments
        .iter()
        .enumerate()
        .map(|(index, line)| {
            format!("arg_{}: {index} {line}\n", if index == 0 { "out" } else { "in" })
        })
        .collect();

    let subject = match (
        reproducer.device.installed_platform().map(|platform| &platform.description),
        reproducer.library.files(),
    ) {
        (Some(platform), _) => format!("{} {}", platform.name, platform.version),
        (_, [file, ..]) => format!(
            "{} on {}",
            file.file_name().unwrap_or_default().display(),
            reproducer.device.name()
        ),
        _ => reproducer.device.name().into(),
    };
    // The name goes into a comment, so it must not end that comment or open the configuration.
    let subject =
        subject.replace(|letter: char| letter.is_control() || letter == '*' || letter == '\\', " ");
    let (operation, got) = (replay.form.name(), show(*scalar, results[trial.lane]));
    let options = reproducer.request.like(reproducer.request.source.clone()).options;
    let options = if options.is_empty() {
        String::new()
    } else {
        format!("build_options: {}\n", clforge_check::command_line(&options))
    };
    let kernel = replay.kernel("test", Some(trial.lane));
    let pragma = if kernel.contains("half") || kernel.contains("imageh") { PRAGMA } else { "" };
    Some(format!(
        "// On {subject}, {operation} gives {got}:\n// {}.\n// `clforge run` and piglit's cl-program-tester take this file.\n\
         /*!\n[config]\nkernel_name: test\nglobal_size: {items} 0 0\nlocal_size: {items} 0 0\n{options}\n[test]\nname: {operation}\n{lines}!*/\n{pragma}{kernel}",
        breach.as_ref()?
    ))
}

/// Whether a case fails on the device.
fn fails(diff: &Diff, reproducer: &Reproducer, text: &str) -> Result<bool, Error> {
    let folder = tempfile::tempdir()
        .map_err(toolchain::Error::io("create a folder in", &std::env::temp_dir()))?;
    let path = folder.path().join("case.cl");
    write_atomically(&path, text.as_bytes())?;
    let runner = Runner {
        devices: vec![reproducer.device],
        library: LibraryChoice::clone(reproducer.library),
        inlining: Inlining::On,
        strictness: Strictness::Strict,
        time_limit: diff.time_limit,
        reproducible: diff.reproducible,
    };
    Ok(runner
        .run(&[path], || ())?
        .iter()
        .flat_map(|file| &file.subtests)
        .any(|subtest| subtest.status == Status::Fail))
}

/// Writes the simplest case file that really fails on the device, if any does. It overwrites no other file.
pub(crate) fn case(
    diff: &Diff,
    reproducer: &mut Reproducer,
    fault: &Lane,
) -> Result<Option<Case>, Error> {
    let ReplayKernel { form, ref constants, image, sampler } = fault.replay;
    let replay = ReplayKernel { form, constants: constants.clone(), image: None, sampler };
    let whole = Trial {
        replay,
        image: image.map(|(layout, _)| (layout, Vec::new())),
        operands: fault.operands.clone(),
        lane: fault.lane,
    };
    let trials = match image {
        Some(image) if !form.writes_a_pixel() => {
            (0..=LARGEST_CROP.ilog2()).map(|power| whole.cropped(image, 1 << power)).collect()
        }
        _ if form.is_lanewise() => [whole.narrower(), vec![whole]].concat(),
        _ => vec![whole],
    };
    for trial in trials {
        let Some(failure) = trial.failure(reproducer) else { continue };
        // A driver may run different code when it vectorises across work-items, so try a whole group too.
        for text in
            [1, 64].into_iter().filter_map(|items| text(&trial, &failure, reproducer, items))
        {
            if fails(diff, reproducer, &text)? {
                return write(diff, reproducer, form, text).map(Some);
            }
        }
    }
    Ok(None)
}

fn write(diff: &Diff, reproducer: &Reproducer, form: Form, text: String) -> Result<Case, Error> {
    let (device, options) = (reproducer.device.name(), reproducer.library.flags());
    let name = if let Form::Builtin(overload) = form { &overload.name } else { "operator" };
    let stem = format!(
        "{}.{name}.{}",
        diff.file.file_stem().unwrap_or_default().display(),
        in_a_file_name(device)
    );
    fs::create_dir_all(&diff.cases).map_err(toolchain::Error::io("create", &diff.cases))?;
    let mut paths = (1..).map(|number| {
        diff.cases.join(if number == 1 {
            format!("{stem}.cl")
        } else {
            format!("{stem}.{number}.cl")
        })
    });
    let path = paths
        .find(|path| !path.exists() || fs::read(path).is_ok_and(|old| old == text.as_bytes()))
        .unwrap_or_default();
    write_atomically(&path, text.as_bytes())?;
    Ok(Case { device: device.into(), options, path, text })
}
