//! `clforge completions`: prints a completion script for a shell.

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use serde_json::json;

use crate::output::Output;
use crate::{Cli, Ending};

#[derive(Args)]
pub struct Arguments {
    /// The shell to generate the script for
    shell: Shell,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "clforge", &mut script);
    let script = String::from_utf8(script)?;
    output.print(&json!({ "script": script }), || script.clone())?;
    Ok(Ending::Passed)
}
