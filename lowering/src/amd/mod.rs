//! Rules for AMD's GPUs.

use clforge_catalog::{Primitive, Target};

use crate::Step;

pub(crate) fn rule(_: Primitive) -> Option<Vec<Step>> {
    None
}

pub(crate) fn operations(_: &Target) -> String {
    String::new()
}
