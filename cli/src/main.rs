//! The `clforge` command: parses the command line, and runs a subcommand.

mod accuracy;
mod bench;
mod build;
mod cache;
mod capture;
mod check;
mod compile;
mod completions;
mod coverage;
mod diff;
mod extract;
mod list;
mod options;
mod output;
mod report;
mod run;
mod sanitize;
mod wrap;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use output::Output;

/// An exhaustive check allocates and frees megabytes for each launch, which glibc would return to the system each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Builds the OpenCL C builtin library as LLVM bitcode, and proves it right by running it.
///
/// Exit status: 0 all passed, 1 a check failed or a difference is not allowed, 2 the input or the set-up is at fault.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    /// Print JSON in place of text
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write builtins.bc, spir.bc and manifest.json for each target
    Build(build::Arguments),
    /// Add SPIR wrappers to a library that has a CPU's own ABI
    Wrap(wrap::Arguments),
    /// List what a bitcode library lacks, by family and by extension
    Coverage(coverage::Arguments),
    /// Compile a kernel file against the library, with no runtime needed afterwards
    Compile(compile::Arguments),
    /// Check builtins against the oracle and across devices
    Check(check::Arguments),
    /// Print a report, merge shards, or list the regressions from one report to another
    Report(report::Arguments),
    /// Print accuracy records as Markdown tables
    Accuracy(accuracy::Arguments),
    /// Run case files, in the format of piglit's OpenCL program tests
    Run(run::Arguments),
    /// Record the builds and launches of an unmodified OpenCL program
    Capture(capture::Arguments),
    /// List the launches of a capture, or write one as a case file
    Extract(extract::Arguments),
    /// Run a kernel or a capture on several devices, and explain each difference
    Diff(Box<diff::Arguments>),
    /// Find data races, uninitialised values and stray accesses in a kernel, a capture or a program
    Sanitize(Box<sanitize::Arguments>),
    /// Time the math builtins against SLEEF, Intel's runtime and PoCL
    Bench(bench::Arguments),
    /// List the targets
    Targets,
    /// List how each target runs on this machine, or what it lacks
    Devices,
    /// Show how full the cache is, or clear it
    Cache(cache::Arguments),
    /// Print a script that completes clforge's commands in a shell
    Completions(completions::Arguments),
}

/// The exit status of a command. A worse outcome compares greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Passed = 0,
    Failed = 1,
    InputError = 2,
}

fn main() -> ExitCode {
    clforge_harness::worker::serve_if_asked();
    clforge_bench::time_launches_if_asked();
    let cli = Cli::parse();
    let output = Output { json: cli.json, is_silent: false };
    let ending = match cli.command {
        Command::Build(arguments) => build::run(&arguments, output),
        Command::Wrap(arguments) => wrap::run(arguments, output),
        Command::Coverage(arguments) => coverage::run(&arguments, output),
        Command::Compile(arguments) => compile::run(&arguments, output),
        Command::Check(arguments) => check::run(arguments, output),
        Command::Report(arguments) => report::run(&arguments, output),
        Command::Accuracy(arguments) => accuracy::run(&arguments, output),
        Command::Run(arguments) => run::run(&arguments, output),
        Command::Diff(arguments) => diff::run(*arguments, output),
        Command::Capture(arguments) => capture::run(&arguments, output),
        Command::Extract(arguments) => extract::run(&arguments, output),
        Command::Sanitize(arguments) => sanitize::run(*arguments, output),
        Command::Bench(arguments) => bench::run(&arguments, output),
        Command::Targets => list::targets(output),
        Command::Devices => list::devices(output),
        Command::Cache(arguments) => cache::run(&arguments, output),
        Command::Completions(arguments) => completions::run(&arguments, output),
    };
    let ending = ending.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {error}");
        Ending::InputError
    });
    ExitCode::from(ending as u8)
}
