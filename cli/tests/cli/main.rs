//! Runs the `clforge` program as its users do.

mod bad_input;
mod bench;
mod commands;
mod counts;
mod crates;
mod damaged;
mod diff;
mod diff_arguments;
mod faults;
mod flushing;
mod images;
mod known_failures;
mod limits;
mod linking;
mod others;
mod own_code;
mod planted;
mod records;
mod reports;
mod saved_files;
mod shards;
mod spir_input;
mod support;
mod wrapping;
