//! Changes the types of existing values, through `cpp/retype.h`.

use std::ffi::c_void;
use std::ptr;

use inkwell::llvm_sys::prelude::LLVMTypeRef;

use super::shim::{clforge_ir_change_parameters, clforge_ir_map_types};
use super::types::ty;
use super::value::value;
use crate::{Function, Module, Type, signature, value_of};

type Map<'a, 'c> = &'a dyn Fn(Type<'c>) -> Type<'c>;

/// Replaces each pointer type and each target extension type of a module by the pointer type that `map` returns for
/// it, also within structs, arrays, vectors and signatures. Intrinsics are renamed to suit, and an `addrspacecast`
/// within one address space becomes a `bitcast`. Handles of the module's functions and globals become invalid.
pub fn map_types<'c>(module: &Module<'c>, map: impl Fn(Type<'c>) -> Type<'c>) {
    extern "C" fn call(map: *mut c_void, old: LLVMTypeRef) -> LLVMTypeRef {
        // SAFETY: the shim passes back the pointer that it was given.
        let new = unsafe { *map.cast::<Map>() }(ty(old));
        assert!(new.is_pointer() && new.lanes().is_none());
        new.0
    }
    let mut map: Map = &map;
    // SAFETY: `map` outlives the call.
    unsafe { clforge_ir_map_types(module.as_mut_ptr(), ptr::from_mut(&mut map).cast(), call) }
}

/// Replaces a function by one whose parameters have these types, and returns that. A parameter that changes loses
/// its attributes, and may only be passed on to calls, which take the new type too.
pub fn change_parameters<'c>(old: Function<'c>, types: &[Type<'c>]) -> Function<'c> {
    assert_eq!(types.len(), old.count_params() as usize);
    let new = signature(old).result().function(types);
    // SAFETY: the new signature has as many parameters as the old one.
    let new = value(unsafe { clforge_ir_change_parameters(value_of(old).0, new.0) });
    new.as_function().expect("the shim returns a function")
}
