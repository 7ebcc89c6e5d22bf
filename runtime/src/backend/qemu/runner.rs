//! Starts an emulated process, and implements the parent's side of the protocol of `c/runner.c`.

use std::io::{self, BufWriter, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::{env, fs};

use clforge_catalog::{Kernel, Target, abi};
use clforge_toolchain as toolchain;
use object::{Object, ObjectSymbol};
use tempfile::TempDir;

use super::tools::{link_options, runner_object, tools};
use crate::error::Error;
use crate::launch::plan::{GAP, Plan};
use crate::launch::{Launch, Outputs, STACK_SIZE};

/// A process under qemu that has one program linked in, and waits for launches.
pub(super) struct Runner {
    executable: Vec<u8>,
    child: Child,
    requests: BufWriter<ChildStdin>,
    replies: ChildStdout,
    /// The temporary folder that holds the executable until qemu has read it.
    folder: Option<TempDir>,
}

impl Runner {
    pub(super) fn start(target: &Target, object: &[u8]) -> Result<Self, Error> {
        let (qemu, cpu, lld) = tools(target)?;
        let folder = tempfile::tempdir()
            .map_err(toolchain::Error::io("create a folder in", &env::temp_dir()))?;
        let [program, runner, path] =
            ["program.o", "runner.o", "runner"].map(|name| folder.path().join(name));
        fs::write(&program, object).map_err(toolchain::Error::io("write", &program))?;
        fs::write(&runner, runner_object(target)?)
            .map_err(toolchain::Error::io("write", &runner))?;
        let files = [runner.into(), program.into(), "-o".into(), path.clone().into()];
        lld.run(link_options(target, object)?.into_iter().chain(files), b"")?;
        let executable = fs::read(&path).map_err(toolchain::Error::io("read", &path))?;

        let mut command = Command::new(&qemu.path);
        command
            .args(["-cpu", cpu, "-s", &STACK_SIZE.to_string()])
            .arg(&path)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn().map_err(toolchain::Error::io("run", &qemu.path))?;
        let (Some(requests), Some(replies)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(Error::Load("qemu has no pipes".into()));
        };
        let mut runner = Self {
            executable,
            child,
            requests: BufWriter::new(requests),
            replies,
            folder: Some(folder),
        };
        // The runner sends a word once it has started. The folder is then removed, so that a kill leaves no files
        // behind.
        runner.receive_word().map_err(|_| {
            Error::Load(format!("{} did not start the runner", qemu.path.display()))
        })?;
        runner.folder.take();
        Ok(runner)
    }

    pub(super) fn run(&mut self, kernel: &Kernel, launch: &Launch) -> Result<Outputs, Error> {
        let plan = Plan::new(kernel, launch, 1, GAP)?;
        let symbol = abi::launch_symbol(&kernel.name);
        let file = object::File::parse(&*self.executable)
            .map_err(|error| Error::Load(error.to_string()))?;
        let entry = file
            .symbol_by_name(&symbol)
            .ok_or_else(|| Error::Load(format!("it has no symbol {symbol}")))?
            .address();
        match self.exchange(&plan, entry) {
            Ok((status, _)) if status == abi::DIVERGED.into() => Err(Error::Diverged),
            Ok((_, pages)) => plan.results(&pages),
            Err(cause) => {
                // The pipes break only when the runner ends.
                let signal = self.child.wait().ok().and_then(|status| status.signal());
                Err(signal.map_or_else(
                    || Error::Unavailable(format!("the emulated runner stopped: {cause}")),
                    Error::Signal,
                ))
            }
        }
    }

    /// Performs one launch by the protocol of `c/runner.c`, and returns its status and the pages of each segment.
    fn exchange(&mut self, plan: &Plan, entry: u64) -> io::Result<(u64, Vec<Vec<u8>>)> {
        self.send_words(&[plan.size as u64])?;
        self.requests.flush()?;
        let base = self.receive_word()?;

        let mut pages: Vec<_> =
            plan.segments.iter().map(|segment| vec![0; segment.pages.len()]).collect();
        plan.fill(base, &|_, _, _| [0; 2], &mut pages);
        for (segment, pages) in plan.segments.iter().zip(&pages) {
            self.send_words(&[pages.len() as u64, base + segment.pages.start as u64])?;
            self.requests.write_all(pages)?;
        }
        let addresses = plan.addresses(base);
        self.send_words(&[
            0,
            entry,
            addresses.arguments,
            addresses.range,
            plan.groups,
            plan.local_memory(base, 0),
        ])?;

        self.requests.flush()?;
        let status = self.receive_word()?;

        for (segment, pages) in plan.segments.iter().zip(&mut pages) {
            self.send_words(&[pages.len() as u64, base + segment.pages.start as u64])?;
            self.requests.flush()?;
            self.replies.read_exact(pages)?;
        }
        self.send_words(&[0])?;
        Ok((status, pages))
    }

    fn send_words(&mut self, words: &[u64]) -> io::Result<()> {
        words.iter().try_for_each(|word| self.requests.write_all(&word.to_le_bytes()))
    }

    fn receive_word(&mut self) -> io::Result<u64> {
        let mut word = [0; 8];
        self.replies.read_exact(&mut word)?;
        Ok(u64::from_le_bytes(word))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
