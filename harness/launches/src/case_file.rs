//! Writes a launch of a capture as a case file that needs nothing else.

use std::fmt::Write;
use std::path::Path;

use clforge_capture::Recorded;
use clforge_case::{image_text, sampler_text};
use clforge_catalog::{Numeric, Scalar, Width};
use clforge_check::values::{literal, unpack};
use clforge_compiler::Interface;
use clforge_harness::Error;
use clforge_oracle::float::Format;
use clforge_runtime::Argument;
use clforge_toolchain::{Clang, source_text, write_atomically};
use clforge_trace::Work;

use crate::programs::Program;
use crate::replay::{Replay, name_of};

/// The numbers of an array, some to a line.
fn numbers(ty: Numeric, bytes: &[u8]) -> String {
    let lanes = unpack(ty, bytes);
    if lanes.len() > 16 && lanes.iter().all(|&lane| lane == lanes[0]) {
        return format!("repeat {}", literal(ty.scalar, lanes[0]));
    }
    let line = |lanes: &[u64]| {
        Vec::from_iter(lanes.iter().map(|&lane| literal(ty.scalar, lane))).join(" ")
    };
    Vec::from_iter(lanes.chunks(16).map(line)).join(" \\\n  ")
}

/// The type in which an input keeps all its bits: its own, unless it has padding or a NaN.
fn exact(ty: Option<Numeric>, bytes: &[u8]) -> Numeric {
    let scalar = ty
        .map(|ty| ty.scalar)
        .filter(|it| bytes.len().is_multiple_of(it.size()))
        .unwrap_or(Scalar::UChar);
    let has_nan = scalar.is_float()
        && unpack(scalar.into(), bytes).iter().any(|&bits| Format::of(scalar).value(bits).is_nan());
    if has_nan { scalar.unsigned() } else { scalar }.by(Width::One)
}

fn array(ty: Numeric, bytes: &[u8]) -> String {
    format!("{ty}[{}] {}", bytes.len() / ty.size(), numbers(ty, bytes))
}

/// The text of an argument that has these contents.
fn with_contents(argument: &Argument, ty: Numeric, bytes: &[u8]) -> Option<String> {
    match argument {
        Argument::Image { layout, .. } => {
            image_text(layout, &numbers(layout.format.channel_type.storage().into(), bytes))
        }
        _ => Some(format!("buffer {}", array(ty, bytes))),
    }
}

fn input(work: &Work, interface: &Interface, index: usize) -> Option<String> {
    let view = work.views.iter().find(|view| view.index == index);
    let ty = view
        .map(|view| view.ty)
        .or_else(|| Numeric::named(interface.declared[index].element.as_deref()?));
    Some(match &work.arguments[index] {
        Argument::Value(bytes) => array(exact(ty, bytes), bytes),
        argument @ (Argument::Buffer { bytes, .. } | Argument::Image { pixels: bytes, .. }) => {
            with_contents(argument, exact(ty, bytes), bytes)?
        }
        Argument::Within { argument, offset, size } => {
            format!("within {argument} offset {offset} size {size}")
        }
        Argument::Local(size) => format!("local uchar[{size}]"),
        &Argument::Sampler(sampler) => sampler_text(sampler),
        _ => "buffer uchar[1] NULL".into(),
    })
}

/// The program's source with its headers in it, and the macros of its options before it.
fn whole_source(program: &Program, text: String) -> Result<String, Error> {
    let (options, mut whole) = (&program.request.options, String::new());
    for option in options {
        let _ = match (option.strip_prefix("-D"), option.strip_prefix("-U")) {
            (Some(it), _) => writeln!(
                whole,
                "#define {}",
                it.split_once('=')
                    .map_or(format!("{it} 1"), |(name, body)| format!("{name} {body}"))
            ),
            (_, Some(name)) => writeln!(whole, "#undef {name}"),
            _ => Ok(()),
        };
    }
    if !options.iter().any(|option| option.starts_with("-I")) {
        return Ok(whole + "#line 1\n" + &text);
    }
    let own = "--target=spir64 -x cl -cl-no-stdinc -E -frewrite-includes -w -".split(' ');
    let given = options
        .iter()
        .map(String::as_str)
        .filter(|it| !it.starts_with("-cl-") || it.starts_with("-cl-std"));
    Ok(whole + &source_text(&Clang::find()?.run(own.chain(given), text.as_bytes())?.stdout))
}

impl Replay {
    /// Writes a launch as the case file `path`, with the recorded outputs as the expected ones. A program that is not
    /// OpenCL C goes to a bitcode file beside it.
    pub fn write_case(
        &mut self,
        Recorded { launch, outputs }: &Recorded,
        path: &Path,
    ) -> Result<(), Error> {
        let cannot = |reason: String| {
            Error::Input(format!("{} cannot be a case file: {reason}", name_of(launch)))
        };
        let (program, mut work) = self.work(launch)?.map_err(cannot)?;
        if work.has_pointers {
            return Err(cannot("its arguments hold pointers to shared memory".into()));
        }
        self.add_views(launch, &program, &mut work);
        let interface = program.interfaces.iter().find(|it| it.kernel.name == launch.kernel);
        let sizes = |sizes: [u64; 3]| sizes.map(|size| size.to_string()).join(" ");
        let options = program.request.options.iter().filter(|option| option.starts_with("-cl-"));
        let mut config = format!(
            "[config]\nkernel_name: {}\nbuild_options: -cl-std=CL1.2{}\ndimensions: {}\nglobal_offset: {}\nglobal_size: {}\nlocal_size: {}\n",
            launch.kernel,
            String::from_iter(options.map(|option| format!(" {option}"))),
            work.range.dimensions,
            sizes(work.range.offset),
            sizes(work.range.global),
            work.range.local.map_or("NULL".into(), sizes),
        );
        let source = program.request.source.opencl_c();
        if source.is_none() {
            let bitcode = path.with_added_extension("bc");
            write_atomically(&bitcode, program.request.spir()?.contents())?;
            let _ = writeln!(
                config,
                "program_binary_file: {}",
                bitcode.file_name().unwrap_or_default().display()
            );
        }
        let _ = writeln!(config, "\n[test]\nname: {}", work.name);
        let unwritable =
            |index: usize| cannot(format!("the format of {} has no text", work.labels[index]));
        for index in 0..work.arguments.len() {
            let text = interface.and_then(|interface| input(&work, interface, index));
            let _ = writeln!(config, "arg_in: {index} {}", text.ok_or_else(|| unwritable(index))?);
        }
        for view in &work.views {
            if let Some(&hash) = outputs.as_ref().and_then(|all| all.get(view.index)?.as_ref()) {
                let text =
                    with_contents(&work.arguments[view.index], view.ty, &self.contents(hash)?);
                let _ = writeln!(
                    config,
                    "arg_out: {} {}",
                    view.index,
                    text.ok_or_else(|| unwritable(view.index))?
                );
            }
        }
        // The configuration ends at the last `!*/`, and in a comment of the source a space does no harm.
        let source =
            source.map(|(text, _)| whole_source(&program, text)).transpose()?.unwrap_or_default();
        Ok(write_atomically(
            path,
            format!("/*!\n{config}!*/\n{}", source.replace("!*/", "! */")).as_bytes(),
        )?)
    }
}
