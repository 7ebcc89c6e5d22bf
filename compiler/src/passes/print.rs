//! Turns each call of printf into one of `support/print.cl`, with its arguments in an array.
//!
//! No two targets pass vectors to a variadic function in the same way.
//!
//! ```llvm
//! call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, i32 %n)   ; becomes, with casts left out
//! store i64 4, ptr %arguments
//! store i32 %n, ptr %arguments.8
//! call i32 @__clforge_print(ptr @format, ptr %arguments, i32 1)
//! ```

use clforge_catalog::Space;
use clforge_ir::{
    Builder, Function, Layout, Module, Types, Value, add_function, calls, delete_function,
    instructions, is_defined, signature, value_of,
};

use crate::Error;
use crate::pipeline::Pass;

pub(crate) const PRINT: &str = "__clforge_print";
/// A `struct argument` is its size and then this many bytes.
const MAX_BYTES: usize = 128;
const SLOT: usize = 8 + MAX_BYTES;

pub(crate) const PASS: Pass = Pass::new("pack-printf", |c| {
    let Some(printf) = declaration(&c.module) else { return Ok(()) };
    c.prints = true;
    pack_arguments(&c.module, printf)
});

/// The declaration of printf, if the program calls OpenCL's.
pub(crate) fn declaration<'c>(module: &Module<'c>) -> Option<Function<'c>> {
    module.get_function("printf").filter(|&function| !is_defined(function))
}

fn pack_arguments<'c>(module: &Module<'c>, printf: Function<'c>) -> Result<(), Error> {
    let (types, ty) = (Types::of(module), signature(printf));
    let (word, int, generic) =
        (types.integer(64), types.integer(32), types.pointer(Space::Generic as u32));
    let wrong = |cause: &str| Error::Mismatch(format!("printf is {cause}"));
    if !ty.parameters().first().is_some_and(|format| format.is_pointer()) || ty.result() != int {
        return Err(wrong("declared with another type than OpenCL's"));
    }
    let print = add_function(module, PRINT, int.function(&[generic, generic, int]));

    let all = module.get_functions().flat_map(calls);
    for call in Vec::from_iter(all.filter(|call| call.called_function() == Some(printf))) {
        let arguments = call.arguments();
        let (&format, values) =
            arguments.split_first().ok_or_else(|| wrong("called with no format"))?;
        let array = Builder::before(instructions(call.function())[0])
            .variable(word.array(values.len() * SLOT / 8));
        let build = Builder::before(call);
        let to_generic = |value: Value<'c>| {
            if value.ty().is_pointer() { build.cast_pointer(value, generic) } else { value }
        };
        for (offset, &value) in (0..).step_by(SLOT).zip(values) {
            let size = Layout(module).size(value.ty());
            if size > MAX_BYTES as u64 {
                return Err(wrong("given a value of over 128 bytes"));
            }
            for (offset, value) in [(offset, word.constant(size)), (offset + 8, to_generic(value))]
            {
                build.store(value, build.offset(array, offset)).aligned(8);
            }
        }
        let count = int.constant(values.len() as u64);
        call.erase(Some(
            build.call_function(print, &[to_generic(format), to_generic(array), count]),
        ));
    }
    if !value_of(printf).is_used() {
        delete_function(printf);
    }
    Ok(())
}
