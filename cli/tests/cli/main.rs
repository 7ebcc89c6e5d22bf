//! Runs the `clforge` program as its users do.

mod bad_input;
mod commands;
mod diff;
mod diff_arguments;
mod images;
mod known_failures;
mod linking;
mod others;
mod planted;
mod records;
mod reports;
mod saved_files;
mod spir_input;
mod support;
mod wrapping;
