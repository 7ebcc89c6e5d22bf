//! Creates program objects, and answers the queries about them.

mod binary;
pub(crate) mod build;
pub(crate) mod executable;
mod options;
mod spirv;

use std::ffi::c_char;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::cl::*;
use crate::context::{Context, InContext};
use crate::device::Device;
use crate::error::{OrFail, Result};
use crate::ffi::{Host, In, Out};
use crate::handle::{self, Handle, object};
use crate::info::{Value, unknown};
use binary::Binary;
use executable::Executable;
use spirv::SpirV;

pub(crate) struct ProgramObject {
    handle: Handle,
    pub(crate) context: Arc<Context>,
    origin: Origin,
    last: Mutex<Build>,
}
object!(ProgramObject, _cl_program, "program", CL_INVALID_PROGRAM);

impl InContext for ProgramObject {
    fn context(self: &Arc<Self>) -> Option<&Arc<Context>> {
        Some(&self.context)
    }
}

enum Origin {
    Source(Vec<u8>),
    SpirV(Box<SpirV>),
    Binary(Arc<Binary>),
    Link,
}

/// The result of a program's last build, compilation or link.
#[derive(Default)]
struct Build {
    /// The build status, or `None` if there has been no build.
    status: Option<cl_build_status>,
    options: Vec<u8>,
    log: String,
    binary: Option<Arc<Binary>>,
    executable: Option<Arc<Executable>>,
    /// A token that each kernel object clones, so that its count shows whether the program has kernels.
    kernels: Arc<()>,
}

impl ProgramObject {
    fn new(context: Arc<Context>, origin: Origin) -> Arc<Self> {
        let binary = if let Origin::Binary(binary) = &origin { Some(binary.clone()) } else { None };
        let last = Mutex::new(Build { binary, ..Build::default() });
        handle::register(|handle| Self { handle, context, origin, last })
    }

    /// The program's executable, and a token that prevents a rebuild for as long as it is held.
    pub(crate) fn executable(&self) -> Result<(Arc<Executable>, Arc<()>)> {
        let last = self.last.lock();
        let both = last.executable.clone().map(|executable| (executable, last.kernels.clone()));
        both.or_fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built")
    }

    fn source(&self) -> Option<&[u8]> {
        if let Origin::Source(text) = &self.origin { Some(text) } else { None }
    }
}

/// Cuts a source string at its first NUL, unless it is UTF-16. Some applications pass an array's size as the string's
/// length, which includes the NUL and whatever follows it.
fn up_to_nul(mut text: Vec<u8>) -> Vec<u8> {
    let is_utf16 = matches!(text[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let end = text.iter().position(|&byte| byte == 0).filter(|_| !is_utf16);
    text.truncate(end.unwrap_or(text.len()));
    text
}

pub(crate) fn from_source(
    context: Arc<Context>,
    count: u32,
    strings: In<*const c_char>,
    lengths: In<usize>,
) -> Result<Arc<ProgramObject>> {
    let string = |index| strings.string(index, lengths.at(index).unwrap_or(0)).map(up_to_nul);
    let strings = (0..count as usize).map(string).collect::<Option<Vec<_>>>().filter(|_| count > 0);
    let text =
        strings.or_fail(CL_INVALID_VALUE, "there is no source, or a string is null")?.concat();
    Ok(ProgramObject::new(context, Origin::Source(text)))
}

pub(crate) fn from_binary(
    context: Arc<Context>,
    count: u32,
    devices: In<cl_device_id>,
    lengths: In<usize>,
    binaries: In<*const u8>,
    statuses: Out<cl_int>,
) -> Result<Arc<ProgramObject>> {
    devices.objects::<Device>(count, CL_INVALID_VALUE)?;
    let read = |index| {
        let length = lengths.at(index).filter(|&length| length > 0);
        let bytes = length.and_then(|length| binaries.string(index, length));
        let binary = bytes.or_fail(CL_INVALID_VALUE, "a binary is null or empty");
        let binary = binary.and_then(|bytes| Binary::decode(&bytes));
        statuses.set_at(index, binary.as_ref().map_or_else(|error| error.code, |_| CL_SUCCESS));
        binary
    };
    let each: Vec<_> = (0..count as usize).map(read).collect();
    let binary = each.into_iter().collect::<Result<Vec<_>>>()?.pop();
    let binary = binary.or_fail(CL_INVALID_VALUE, "there is no device")?;
    Ok(ProgramObject::new(context, Origin::Binary(Arc::new(binary))))
}

pub(crate) fn from_il(
    context: Arc<Context>,
    il: Host,
    length: usize,
) -> Result<Arc<ProgramObject>> {
    Ok(ProgramObject::new(
        context,
        Origin::SpirV(Box::new(SpirV::new(il.bytes(length)?.to_vec())?)),
    ))
}

pub(crate) fn specialize(program: Arc<ProgramObject>, id: u32, size: usize, value: Host) -> Result {
    let module = if let Origin::SpirV(module) = &program.origin { Some(module) } else { None };
    module
        .or_fail(CL_INVALID_PROGRAM, "the program is not from SPIR-V")?
        .specialize(id, size, value)
}

pub(crate) fn info(program: Arc<ProgramObject>, query: u32) -> Result<Value> {
    let binary = || program.last.lock().binary.as_deref().map(Binary::encode).unwrap_or_default();
    Ok(match query {
        CL_PROGRAM_REFERENCE_COUNT => program.handle.references().into(),
        CL_PROGRAM_CONTEXT => (&program.context).into(),
        CL_PROGRAM_NUM_DEVICES => 1_u32.into(),
        CL_PROGRAM_DEVICES => (&program.context.device).into(),
        CL_PROGRAM_SOURCE => Value::text(program.source().unwrap_or_default()),
        CL_PROGRAM_IL => Value::list(match &program.origin {
            Origin::SpirV(module) => &module.bytes,
            _ => &[][..],
        }),
        CL_PROGRAM_BINARY_SIZES => binary().len().into(),
        CL_PROGRAM_BINARIES => Value::Indirect(binary()),
        CL_PROGRAM_NUM_KERNELS => program.executable()?.0.kernels.len().into(),
        CL_PROGRAM_KERNEL_NAMES => {
            let (executable, _) = program.executable()?;
            let names = executable.kernels.iter().map(|each| each.kernel.name.as_str());
            Value::text(Vec::from_iter(names).join(";"))
        }
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            program.executable().map(|_| false)?.into()
        }
        _ => return unknown(query),
    })
}

pub(crate) fn build_info(program: Arc<ProgramObject>, _: Arc<Device>, query: u32) -> Result<Value> {
    let last = program.last.lock();
    Ok(match query {
        CL_PROGRAM_BUILD_STATUS => last.status.unwrap_or(CL_BUILD_NONE).into(),
        CL_PROGRAM_BUILD_OPTIONS => Value::text(&last.options),
        CL_PROGRAM_BUILD_LOG => Value::text(&last.log),
        CL_PROGRAM_BINARY_TYPE => {
            last.binary.as_ref().map_or(CL_PROGRAM_BINARY_TYPE_NONE, |binary| binary.kind).into()
        }
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            last.executable.as_ref().map_or(0, |executable| executable.variables_size).into()
        }
        _ => return unknown(query),
    })
}
