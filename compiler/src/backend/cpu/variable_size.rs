//! Refuses a program whose variables take over 1 GiB, such as one with `constant char table[1L << 31]`.
//!
//! The object holds the program's variables, and all of it is in memory at once.

use clforge_ir::{Layout, value_of, value_type};

use crate::Error;
use crate::pipeline::{Compilation, Pass};

const LIMIT: u64 = 1 << 30;

pub(super) const PASS: Pass = Pass::new("check-variable-size", check);

fn check(c: &mut Compilation) -> Result<(), Error> {
    let variables = c.module.get_globals().filter(|&variable| {
        !variable.is_declaration() && !c.local_variables.contains(&value_of(variable).name())
    });
    let sizes = variables.map(|variable| {
        Layout(&c.module).size(value_type(variable)).saturating_add(variable.get_alignment().into())
    });
    if sizes.fold(0, u64::saturating_add) > LIMIT {
        let cause = "the program's constant and global variables are over the limit of 1 GiB";
        return Err(Error::Unsupported(cause.into()));
    }
    Ok(())
}
