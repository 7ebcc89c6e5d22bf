//! LLVM's scalar evolution, which says how the address of a load or a store moves through a loop.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

use super::shim::*;
use super::value::value;
use crate::Opcode::{LLVMLoad, LLVMStore};
use crate::{Function, Value, is_defined, value_of};

/// The analysis of one function. Only its own methods may change the function while it lives.
pub struct Evolution<'c>(*mut c_void, PhantomData<&'c ()>);

/// Where some accesses of one loop start and end.
pub struct Ends<'c> {
    /// The address of each access in the first iteration, and in the last.
    pub addresses: Vec<[Value<'c>; 2]>,
    /// The condition that an index wraps around, so that an access may leave the range between its two addresses.
    pub wraps: Value<'c>,
}

impl Drop for Evolution<'_> {
    fn drop(&mut self) {
        // SAFETY: the analysis is ours.
        unsafe { clforge_ir_evolution_free(self.0) }
    }
}

impl<'c> Evolution<'c> {
    /// Analyses a function that has a body.
    pub fn of(function: Function<'c>) -> Self {
        assert!(is_defined(function));
        // SAFETY: the function has a body.
        Self(unsafe { clforge_ir_evolution_new(value_of(function).0) }, PhantomData)
    }

    /// The bytes by which an access moves in each iteration of its innermost loop, unless an index wraps around. `None`
    /// if that is not a constant, or if the access does not move.
    pub fn step(&self, access: Value<'c>) -> Option<i64> {
        assert!(access.is(&[LLVMLoad, LLVMStore]));
        // SAFETY: the value is a load or a store.
        Some(unsafe { clforge_ir_evolution_step(self.0, access.0) }).filter(|&step| step != 0)
    }

    /// The bytes from the address of one access to that of another. `None` if that is 0, or not a constant.
    pub fn distance(&self, from: Value<'c>, to: Value<'c>) -> Option<i64> {
        assert!([from, to].iter().all(|each| each.is(&[LLVMLoad, LLVMStore])));
        // SAFETY: the values are loads or stores.
        Some(unsafe { clforge_ir_evolution_distance(self.0, from.0, to.0) })
            .filter(|&bytes| bytes != 0)
    }

    /// Builds the ends of accesses, which must all have one innermost loop, in the preheader of that loop. `None` if the
    /// number of iterations is not known there, or if an address is not an affine function of the iteration.
    pub fn ends(&self, accesses: &[Value<'c>]) -> Option<Ends<'c>> {
        assert!(
            !accesses.is_empty() && accesses.iter().all(|each| each.is(&[LLVMLoad, LLVMStore]))
        );
        let mut raw = Vec::from_iter(accesses.iter().map(|access| access.0));
        let mut ends = vec![[ptr::null_mut(); 2]; raw.len()];
        // SAFETY: the values are loads and stores, and there is room for two addresses of each.
        let wraps = unsafe {
            clforge_ir_evolution_ends(self.0, raw.as_mut_ptr(), raw.len(), ends.as_mut_ptr().cast())
        };
        (!wraps.is_null()).then(|| Ends {
            addresses: ends.into_iter().map(|pair| pair.map(value)).collect(),
            wraps: value(wraps),
        })
    }
}
