//! Reads the launches of a case file or of a kernel file.

use std::path::Path;

use clforge_case::CaseFile;
use clforge_compiler::Source;
use clforge_harness::worker::{Compiler, Worker};
use clforge_harness::{BuildRequest, Error};
use clforge_trace::Work;

use crate::CommandLineLaunch;

/// The program and the launches of a case file, or of a kernel file with a launch from the command line.
#[allow(missing_docs)]
pub struct FileLaunches {
    pub case: Option<CaseFile>,
    pub request: BuildRequest,
    pub works: Vec<Work>,
}

impl FileLaunches {
    /// Reads a file. `options` follow a case file's own build options.
    pub fn read(
        worker: &mut Worker,
        path: &Path,
        launch: Option<&CommandLineLaunch>,
        options: &[String],
        is_reproducible: bool,
    ) -> Result<Self, Error> {
        let case = if launch.is_some() { None } else { Some(CaseFile::read(path)?) };
        let mut request = match &case {
            Some(case) => case.build_request(),
            None => BuildRequest::new(Source::read(path)?, Vec::new()),
        };
        request.options.extend(options.iter().cloned());
        request.is_reproducible = is_reproducible;
        let (interfaces, file) = (worker.interfaces(request.spir()?)?, path.display());
        let works = match case.as_ref().map_or(&[][..], |case| &case.tests) {
            [] => vec![
                launch
                    .cloned()
                    .unwrap_or_default()
                    .work(&interfaces)
                    .map_err(|cause| format!("{file}: {cause}")),
            ],
            tests => tests
                .iter()
                .map(|test| {
                    test.work(&interfaces).map_err(|cause| format!("{file}:{}: {cause}", test.line))
                })
                .collect(),
        };
        Ok(Self {
            works: works.into_iter().collect::<Result<_, _>>().map_err(Error::Input)?,
            case,
            request,
        })
    }
}
