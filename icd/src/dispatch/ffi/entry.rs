//! Generates a C entry point from a safe function. Each kind of entry point handles the trailing arguments that its
//! kind of call shares. The Rust compiler checks the other arguments against the types in Khronos's dispatch table.

use std::ffi::c_void;
use std::sync::Arc;
use std::{mem, ptr};

use super::arguments::FromRaw;
use crate::cl::*;
use crate::command::Command;
use crate::context::Context;
use crate::error::{Result, contained, ensure};
use crate::ffi::{Host, In, Out};
use crate::handle::{self, Object};
use crate::info::Value;
use crate::queue::Queue;

/// The kind of call that only returns an error code.
pub(super) struct Plain;
/// The kind of call that returns a new object or pointer, and stores its error code through `errcode_ret`.
pub(super) struct Create;
/// The kind of call that stores the answer to a query, as `clGetDeviceInfo` does.
pub(super) struct Query;
/// The kind of call that takes a command queue first, and a wait list and an event last.
pub(super) struct Enqueue;

/// A safe function that takes `Arguments`, and from which an entry point of the type `C` can be generated.
pub(super) trait Entry<Kind, Arguments, C> {
    const FUNCTION: C;
}

pub(super) fn entry<Kind, A, C, F: Entry<Kind, A, C>>(_: Kind, _: F) -> Option<C> {
    Some(F::FUNCTION)
}

/// A C function type for which a stub can be generated that always fails with `CODE`.
pub(super) trait Refusal<const CODE: cl_int> {
    const FUNCTION: Self;
}

pub(super) fn refuse<const CODE: cl_int, C: Refusal<CODE>>() -> Option<C> {
    Some(C::FUNCTION)
}

pub(super) trait IntoRaw<Pointee> {
    fn into_raw(self, to: &mut *mut Pointee) -> Result;
}

impl<T: Object> IntoRaw<T::Raw> for Arc<T> {
    fn into_raw(self, to: &mut *mut T::Raw) -> Result {
        (self, Ok(())).into_raw(to)
    }
}

/// An object that the application receives even if the call fails, as from `clLinkProgram`.
impl<T: Object> IntoRaw<T::Raw> for (Arc<T>, Result) {
    fn into_raw(self, to: &mut *mut T::Raw) -> Result {
        *to = handle::give(&self.0);
        self.1
    }
}

impl IntoRaw<c_void> for Host {
    fn into_raw(self, to: &mut *mut c_void) -> Result {
        *to = self.pointer();
        Ok(())
    }
}

/// One API call in progress. It holds the context to notify of an error: that of the first argument which has one.
struct Call(Option<Arc<Context>>);

impl Call {
    fn run(work: impl FnOnce(&mut Self) -> Result) -> cl_int {
        let mut call = Self(None);
        let Err(error) = contained(|| work(&mut call)) else { return CL_SUCCESS };
        call.0.inspect(|context| context.notify(&error));
        error.code
    }

    /// # Safety
    /// See [`FromRaw::from_raw`].
    unsafe fn take<R, A: FromRaw<R>>(&mut self, raw: R) -> Result<A> {
        // SAFETY: the caller guarantees that `raw` is valid.
        let argument = unsafe { A::from_raw(raw) }?;
        self.0 = self.0.take().or_else(|| argument.context());
        Ok(argument)
    }
}

/// Recreates a function from its zero-sized type `F`, as a C entry point cannot capture a value.
fn from_zero_sized<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: `F` is zero-sized and `Copy`, and `entry` was given a value of it, which this one copies.
    unsafe { mem::zeroed() }
}

fn answer(value: Value, room: usize, to: Host, size: Out<usize>) -> Result {
    let (bytes, needed, to) = match value {
        Value::Whole(bytes) => (bytes, None, to),
        Value::Leading(sizes) => {
            let count = if to.is_null() { 3 } else { (room / size_of::<usize>()).clamp(1, 3) };
            (bytemuck::cast_slice(&sizes[..count]).to_vec(), None, to)
        }
        Value::Indirect(bytes) if to.is_null() || room < size_of::<usize>() => {
            (bytes, Some(size_of::<usize>()), to)
        }
        Value::Indirect(bytes) => (bytes, Some(size_of::<usize>()), Host(to.value()?)),
    };
    let needed = needed.unwrap_or(bytes.len());
    if !to.is_null() {
        ensure(room >= needed, CL_INVALID_VALUE, "there is too little room for the answer")?;
        to.bytes(bytes.len())?.write(0, &bytes);
    }
    size.set(needed);
    Ok(())
}

/// Implements `Entry` and `Refusal` for one number of arguments. Each argument has a name, a C type and a Rust type.
macro_rules! with_arguments {
    ($($raw:ident $R:ident $A:ident)*) => {
        impl<F, $($R, $A: FromRaw<$R>),*> Entry<Plain, ($($A,)*), unsafe extern "C" fn($($R),*) -> cl_int> for F
        where F: Copy + Fn($($A),*) -> Result {
            const FUNCTION: unsafe extern "C" fn($($R),*) -> cl_int = {
                #[allow(unused_unsafe, unused_variables)]
                unsafe extern "C" fn function<F: Copy + Fn($($A),*) -> Result, $($R, $A: FromRaw<$R>),*>($($raw: $R),*) -> cl_int {
                    // SAFETY: the application passes arguments that are valid as OpenCL requires.
                    Call::run(|call| unsafe { from_zero_sized::<F>()($(call.take($raw)?),*) })
                }
                function::<F, $($R, $A),*>
            };
        }

        impl<F, P, T: IntoRaw<P>, $($R, $A: FromRaw<$R>),*> Entry<Create, ($($A,)*), unsafe extern "C" fn($($R,)* *mut cl_int) -> *mut P> for F
        where F: Copy + Fn($($A),*) -> Result<T> {
            const FUNCTION: unsafe extern "C" fn($($R,)* *mut cl_int) -> *mut P = {
                #[allow(unused_unsafe, unused_variables)]
                unsafe extern "C" fn function<F: Copy + Fn($($A),*) -> Result<T>, P, T: IntoRaw<P>, $($R, $A: FromRaw<$R>),*>($($raw: $R,)* status: *mut cl_int) -> *mut P {
                    let mut made = ptr::null_mut();
                    // SAFETY: the application passes arguments that are valid as OpenCL requires.
                    unsafe { Out::new(status) }.set(Call::run(|call| unsafe { from_zero_sized::<F>()($(call.take($raw)?),*) }?.into_raw(&mut made)));
                    made
                }
                function::<F, P, T, $($R, $A),*>
            };
        }

        impl<F, $($R, $A: FromRaw<$R>),*> Entry<Query, ($($A,)*), unsafe extern "C" fn($($R,)* usize, *mut c_void, *mut usize) -> cl_int> for F
        where F: Copy + Fn($($A),*) -> Result<Value> {
            const FUNCTION: unsafe extern "C" fn($($R,)* usize, *mut c_void, *mut usize) -> cl_int = {
                unsafe extern "C" fn function<F: Copy + Fn($($A),*) -> Result<Value>, $($R, $A: FromRaw<$R>),*>($($raw: $R,)* room: usize, to: *mut c_void, size: *mut usize) -> cl_int {
                    // SAFETY: the application passes arguments that are valid as OpenCL requires.
                    Call::run(|call| unsafe { answer(from_zero_sized::<F>()($(call.take($raw)?),*)?, room, call.take(to)?, Out::new(size)) })
                }
                function::<F, $($R, $A),*>
            };
        }

        impl<F, $($R, $A: FromRaw<$R>),*> Entry<Enqueue, ($($A,)*), unsafe extern "C" fn(cl_command_queue, $($R,)* u32, *const cl_event, *mut cl_event) -> cl_int> for F
        where F: Copy + Fn(&Queue, $($A),*) -> Result<Command> {
            const FUNCTION: unsafe extern "C" fn(cl_command_queue, $($R,)* u32, *const cl_event, *mut cl_event) -> cl_int = {
                unsafe extern "C" fn function<F: Copy + Fn(&Queue, $($A),*) -> Result<Command>, $($R, $A: FromRaw<$R>),*>(queue: cl_command_queue, $($raw: $R,)* count: u32, list: *const cl_event, event: *mut cl_event) -> cl_int {
                    // SAFETY: the application passes arguments that are valid as OpenCL requires.
                    Call::run(|call| unsafe {
                        let queue: Arc<Queue> = call.take(queue)?;
                        let command = from_zero_sized::<F>()(&queue, $(call.take($raw)?),*)?;
                        queue.enqueue(command, count, call.take::<_, In<_>>(list)?, Out::new(event))
                    })
                }
                function::<F, $($R, $A),*>
            };
        }

        impl<const CODE: cl_int, $($R),*> Refusal<CODE> for unsafe extern "C" fn($($R),*) -> cl_int {
            const FUNCTION: Self = {
                extern "C" fn function<const CODE: cl_int, $($R),*>($(_: $R),*) -> cl_int {
                    CODE
                }
                function::<CODE, $($R),*>
            };
        }

        impl<const CODE: cl_int, P, $($R),*> Refusal<CODE> for unsafe extern "C" fn($($R,)* *mut cl_int) -> *mut P {
            const FUNCTION: Self = {
                unsafe extern "C" fn function<const CODE: cl_int, P, $($R),*>($(_: $R,)* status: *mut cl_int) -> *mut P {
                    // SAFETY: the pointer is null, or has room for a status.
                    unsafe { Out::new(status) }.set(CODE);
                    ptr::null_mut()
                }
                function::<CODE, P, $($R),*>
            };
        }
    };
}

/// Invokes `with_arguments!` for every number of arguments from zero up to the number given.
macro_rules! up_to {
    () => { with_arguments!(); };
    ($raw:ident $R:ident $A:ident $($rest:tt)*) => { with_arguments!($raw $R $A $($rest)*); up_to!($($rest)*); };
}

up_to!(a R1 A1 b R2 A2 c R3 A3 d R4 A4 e R5 A5 f R6 A6 g R7 A7 h R8 A8 i R9 A9 j R10 A10 k R11 A11);
