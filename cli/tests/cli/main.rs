//! Runs the `clforge` program as its users do.

mod bad_input;
mod commands;
mod images;
mod linking;
mod others;
mod planted;
mod records;
mod saved_files;
mod spir_input;
mod support;
mod wrapping;
