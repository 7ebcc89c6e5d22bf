//! Runs a bundle's check on an OpenCL platform, from source. The builtins are the platform's own, so they are held to
//! the specification alone.

use clforge_catalog::{Evidence, Family, Inlining, Overload, Space, Type};
use clforge_runtime::Launch;
use clforge_runtime::opencl::Description;
use clforge_suite::Error;
use clforge_suite::check::{Built, DeviceEntry, Probe, Replay, Stage, together_or_alone};
use clforge_suite::worker::{DEFAULT_TIME_LIMIT, Failure, Outputs, Worker};

pub const PREFIX: &str = "opencl:";

pub struct Platform<'a> {
    text: &'a str,
    description: Description,
    replay: Replay,
}

impl<'a> Platform<'a> {
    pub fn open(text: &'a str, command: Vec<String>) -> Result<Self, Error> {
        let (description, ..) = Worker::new(DEFAULT_TIME_LIMIT).on_platform(
            text,
            "kernel void nothing(void) {}",
            None,
            None,
        )?;
        Ok(Self {
            text,
            description,
            replay: Replay { command, digests: Default::default(), digest_only: false },
        })
    }
}

impl Stage for Platform<'_> {
    /// The source.
    type Program = String;

    fn devices(&self) -> Vec<DeviceEntry> {
        vec![DeviceEntry {
            name: format!("{PREFIX}{}", self.text),
            evidence: Evidence::Hardware,
            reason: None,
        }]
    }

    fn is_own(&self) -> bool {
        false
    }

    fn lacks(&self, overload: &Overload) -> Option<String> {
        let is_generic =
            |ty: &Type| matches!(ty, Type::Pointer(pointer) if pointer.space == Space::Generic);
        if overload.family.needs_a_runtime() || overload.family == Family::Atomic {
            Some("its check counts on clforge's own work-groups, images or atomic scopes".into())
        } else if overload.parameters.iter().any(is_generic)
            && !self.description.has_generic_pointers
        {
            Some("the platform has no generic address space".into())
        } else {
            let lacking = overload
                .extensions()
                .into_iter()
                .find(|&name| !self.description.extensions.iter().any(|has| has == name));
            lacking.map(|name| format!("the platform lacks {name}"))
        }
    }

    fn worker(&self) -> Worker {
        Worker::new(DEFAULT_TIME_LIMIT)
    }

    fn build(
        &self,
        worker: &mut Worker,
        probes: &[Probe],
        settings: &[(&str, Inlining)],
    ) -> Result<Vec<Vec<Built<String>>>, Error> {
        let built = together_or_alone(probes, &mut |some| {
            let source = Probe::by_name(some);
            Ok(worker.on_platform(self.text, &source, None, None).map(|_| source))
        })?;
        Ok(vec![built; settings.len()])
    }

    fn run(
        &self,
        worker: &mut Worker,
        source: &String,
        launch: Launch,
    ) -> Result<Outputs, Failure> {
        Ok(worker.on_platform(self.text, source, Some(launch), None)?.2)
    }

    fn replay(&self) -> Option<&Replay> {
        Some(&self.replay)
    }
}
