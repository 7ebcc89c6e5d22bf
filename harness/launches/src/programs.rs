//! Builds the programs of a capture with clforge's front end.

use std::collections::BTreeMap;

use clforge_capture::{Capture, Hash, Origin};
use clforge_compiler::{
    Interface, SharedParameters, Source, SpirModule, is_portable_option, read_bytes,
    spirv::SpirvModule, split_build_options,
};
use clforge_harness::worker::{Compiler, Worker};
use clforge_harness::{BuildRequest, Error, PlatformVersion};

/// The most links of links that are followed.
const MAX_DEPTH: usize = 16;

/// A program of a capture that has passed the front end.
#[allow(missing_docs)]
pub struct Program {
    pub request: BuildRequest,
    pub interfaces: Vec<Interface>,
    /// By kernel: the parameters that have been added to it, which are enough for each of its launches.
    pub(crate) added: BTreeMap<String, SharedParameters>,
}

fn added_parameters(capture: &Capture, hash: Hash) -> BTreeMap<String, SharedParameters> {
    let mut all = BTreeMap::<_, SharedParameters>::new();
    for launch in capture.launches.iter().map(|it| &it.launch).filter(|it| it.program == hash) {
        let added = all.entry(launch.kernel.clone()).or_default();
        added.reached = added.reached.max(launch.reached.min(launch.arguments.len()));
        for (index, argument) in launch.arguments.iter().enumerate() {
            if argument.memory().is_some_and(|it| it.offset != 0) && !added.shifted.contains(&index)
            {
                added.shifted.push(index);
            }
        }
    }
    all.retain(|_, added| *added != SharedParameters::default());
    all
}

/// The options that are OpenCL's own, less the `-I` folders. Any other was for the compiler of the recorded driver.
fn portable(options: &str) -> Vec<String> {
    let words = split_build_options(options.as_bytes()).unwrap_or_default();
    let (mut words, mut kept) =
        (words.into_iter().map(|word| word.to_string_lossy().into_owned()), Vec::new());
    while let Some(word) = words.next() {
        match word.as_str() {
            "-D" | "-U" => kept.extend(words.next().map(|value| word + &value)),
            "-I" => _ = words.next(),
            _ if word.starts_with("-D") || word.starts_with("-U") || is_portable_option(&word) => {
                kept.push(word)
            }
            _ => {}
        }
    }
    kept
}

fn request_of(capture: &Capture, hash: Hash, depth: usize) -> Result<BuildRequest, Error> {
    let (program, folder) =
        (capture.program(hash).map_err(crate::replay::invalid)?, hash.program_in(&capture.folder));
    let (path, mut options) = (folder.join(program.origin.file()), portable(&program.options));
    let source = match program.origin {
        Origin::Source { folders } => {
            options
                .extend(folders.iter().map(|inner| format!("-I{}", folder.join(inner).display())));
            Source::read(&path)?
        }
        Origin::Spirv { constants } => {
            let mut module = SpirvModule::read(&path.display().to_string(), &read_bytes(&path)?)?;
            constants.into_iter().for_each(|(id, value)| module.specialize(id, value));
            Source::from_spirv(&path, &module.bytes())?
        }
        Origin::Link(parts) if depth < MAX_DEPTH => {
            let part = |&hash: &Hash| {
                Ok::<_, Error>(request_of(capture, hash, depth + 1)?.spir()?.clone())
            };
            let parts = parts.iter().map(part).collect::<Result<Vec<_>, _>>()?;
            Source::from_bitcode(&folder, SpirModule::link("", &parts)?.contents().into())
        }
        Origin::Link(_) => {
            return Err(Error::Input(format!(
                "{} is a link of over {MAX_DEPTH} levels",
                folder.display()
            )));
        }
        Origin::Binary => {
            let cause = "its program was made from a driver's binary: capture it again with the program's cache of those turned off";
            return Err(Error::Input(cause.into()));
        }
    };
    let mut request = BuildRequest::new(source, options);
    (request.version, request.on_platform) = (12, PlatformVersion::Default);
    Ok(request)
}

impl Program {
    pub(crate) fn of(
        worker: &mut Worker,
        capture: &Capture,
        hash: Hash,
        options: &[String],
        is_reproducible: bool,
    ) -> Result<Self, Error> {
        let mut request = request_of(capture, hash, 0)?;
        request.options.extend(options.iter().cloned());
        let added = added_parameters(capture, hash);
        if !added.is_empty() {
            let bitcode = request.spir()?.with_shared_parameters(&added)?.contents().into();
            let source = Source::from_bitcode(hash.program_in(&capture.folder), bitcode);
            request = BuildRequest::new(source, Vec::new());
        }
        request.is_reproducible = is_reproducible;
        Ok(Self { interfaces: worker.interfaces(request.spir()?)?, request, added })
    }
}
