//! Runs kernels of another architecture: lld joins the object to `c/runner.c`, and qemu-user runs that.

use std::io::{self, BufWriter, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::{env, fs};

use clforge_catalog::{Arch, Kernel, Target, abi};
use clforge_toolchain::{self as toolchain, Cache, Clang, Key, Tool};
use object::{Object, ObjectSymbol};
use tempfile::TempDir;

use crate::memory::{GAP, Plan};
use crate::{Error, Launch, STACK_SIZE};

const RUNNER: &str = include_str!("../c/runner.c");
const RUNNER_OPTIONS: &str = "-x c -O2 -ffreestanding -fno-stack-protector -c -o - -";

/// qemu, its `-cpu`, and the linker.
pub(crate) fn tools(target: &Target) -> Result<(Tool, &'static str, Tool), Error> {
    let cpu = target
        .qemu_cpu
        .ok_or_else(|| Error::Unavailable(format!("qemu cannot emulate {target}")))?;
    // Debian's two names, and conda-forge's.
    let names = ["qemu-{}", "qemu-{}-static", "qemu-execve-{}"]
        .map(|name| name.replace("{}", target.arch.name()));
    let variable = match target.arch {
        Arch::RiscV => "CLFORGE_QEMU_RISCV",
        Arch::X86 => "CLFORGE_QEMU_X86",
        _ => "CLFORGE_QEMU",
    };
    let qemu = Tool::find("qemu-user", variable, &names)?;
    if target.arch == Arch::RiscV {
        check_version(&qemu)?;
    }
    Ok((qemu, cpu, Tool::lld()?))
}

/// qemu 7 aborts on RISC-V's `vfcvt.rtz`.
fn check_version(qemu: &Tool) -> Result<(), Error> {
    let banner = String::from_utf8_lossy(&qemu.run(["--version"], b"")?.stdout).into_owned();
    let major = banner
        .split_once(" version ")
        .and_then(|(_, rest)| rest.split('.').next()?.parse::<u32>().ok());
    if major.is_some_and(|major| major >= 8) {
        return Ok(());
    }
    Err(Error::Unavailable(format!(
        "{} is older than version 8, which `ci/setup riscv` fetches",
        qemu.path.display()
    )))
}

fn runner_object(target: &Target) -> Result<Vec<u8>, Error> {
    let clang = Clang::find()?;
    let source = RUNNER.replace("#include \"clforge.h\"", abi::HEADER);
    let triple = format!("--target={}", target.triple);
    let options = || {
        RUNNER_OPTIONS
            .split(' ')
            .chain([triple.as_str()])
            .chain(target.clang_options.iter().copied())
    };
    let key = Key::default().with(&clang.version).with(&source).with_all(options());
    Cache::open()?.get_or_make(&key, || Ok(clang.run(options(), source.as_bytes())?.stdout))
}

pub(crate) struct Program {
    executable: Vec<u8>,
    child: Child,
    requests: BufWriter<ChildStdin>,
    replies: ChildStdout,
    /// Holds the executable until qemu has read it.
    folder: Option<TempDir>,
}

impl Program {
    pub(crate) fn load(target: &Target, object: &[u8]) -> Result<Self, Error> {
        let (qemu, cpu, lld) = tools(target)?;
        let folder = tempfile::tempdir()
            .map_err(toolchain::Error::io("create a folder in", &env::temp_dir()))?;
        let [program, runner, path] =
            ["program.o", "runner.o", "runner"].map(|name| folder.path().join(name));
        fs::write(&program, object).map_err(toolchain::Error::io("write", &program))?;
        fs::write(&runner, runner_object(target)?)
            .map_err(toolchain::Error::io("write", &runner))?;
        lld.run(
            [
                runner.as_os_str(),
                program.as_os_str(),
                "-static".as_ref(),
                "-o".as_ref(),
                path.as_os_str(),
            ],
            b"",
        )?;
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
        let mut program = Self {
            executable,
            child,
            requests: BufWriter::new(requests),
            replies,
            folder: Some(folder),
        };
        // The runner greets once it has started. From then on a kill leaves nothing behind.
        program.receive_word().map_err(|_| {
            Error::Load(format!("{} did not start the runner", qemu.path.display()))
        })?;
        program.folder.take();
        Ok(program)
    }

    pub(crate) fn run(&mut self, kernel: &Kernel, launch: &Launch) -> Result<Vec<Vec<u8>>, Error> {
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

    /// One launch, as `c/runner.c` describes it. Gives its status and its pages.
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

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
