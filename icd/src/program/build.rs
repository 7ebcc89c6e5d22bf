//! Builds, compiles and links programs. Each call is synchronous, and runs its callback before it returns.

use std::ffi::{OsString, c_char};
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Arc;

use clforge_compiler::{Source, SpirModule};
use clforge_toolchain::{Cache, Key, guarded, write_atomically};

use super::executable::{Executable, on_build_thread};
use super::{Binary, Build, Origin, ProgramObject, options};
use crate::cl::*;
use crate::context::{Context, optional};
use crate::device::Device;
use crate::error::{Error, OrFail, Result, ensure};
use crate::features;
use crate::ffi::{Host, In, OnObject, Text};

/// What messages call a program's source.
const SOURCE_NAME: &str = "program.cl";

/// The name and the text of an embedded header.
type Header<'a> = (OsString, &'a [u8]);

/// Runs a build, a compilation or a link, and stores the resulting binary, with machine code if `kind` is an
/// executable. `front` produces the module, and may append to the log.
fn run(
    program: &ProgramObject,
    options: Vec<u8>,
    kind: cl_program_binary_type,
    failure: cl_int,
    callback: Option<&(OnObject, Host)>,
    front: impl FnOnce(&mut String) -> Result<SpirModule> + Send,
) -> Result {
    let mut last = program.last.lock();
    let is_idle = last.status != Some(CL_BUILD_IN_PROGRESS);
    ensure(is_idle, CL_INVALID_OPERATION, "the program is being built")?;
    ensure(Arc::strong_count(&last.kernels) == 1, CL_INVALID_OPERATION, "the program has kernels")?;
    *last = Build { status: Some(CL_BUILD_IN_PROGRESS), options, ..Build::default() };
    drop(last);

    let (mut log, target) = (String::new(), program.context.device.target);
    let made = on_build_thread(|| {
        let module = front(&mut log)?;
        let bitcode = guarded(|| module.to_bitcode()).map_err(Error::with(failure))?;
        let binary = Binary { kind, bitcode: bitcode.map_err(Error::with(failure))? };
        let executable = (kind == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
            .then(|| Executable::new(target, &module, failure).map(Arc::new))
            .transpose()?;
        log.extend(
            executable.iter().flat_map(|it| &it.kernels).filter_map(|it| it.kernel.remark()),
        );
        Ok((Arc::new(binary), executable))
    });

    let mut last = program.last.lock();
    let outcome = made.map(|made| (last.binary, last.executable) = (Some(made.0), made.1));
    last.status = Some(if outcome.is_ok() { CL_BUILD_SUCCESS } else { CL_BUILD_ERROR });
    last.log = log + outcome.as_ref().err().map_or("", |error| &error.cause);
    drop(last);
    callback.inspect(|(callback, data)| callback(&program.handle, *data));
    outcome
}

/// Writes a source to a file in which a debugger can show its lines, and gives the path.
fn for_debuggers(text: &[u8]) -> Option<PathBuf> {
    let folder = Cache::open()
        .ok()?
        .sources()
        .ok()?
        .join(&hex::encode(Key::default().with(text).digest())[..16]);
    fs::create_dir_all(&folder).ok()?;
    Some(folder.join(SOURCE_NAME)).filter(|path| write_atomically(path, text).is_ok())
}

/// Produces a spir64 module from a program's source, SPIR-V or binary. The program must not be the result of a link.
fn translate(
    program: &ProgramObject,
    options: &[OsString],
    headers: &[Header],
    failure: cl_int,
    log: &mut String,
) -> Result<SpirModule> {
    let source = match &program.origin {
        Origin::Source(text) => {
            let path =
                options.iter().any(|option| option == "-g").then(|| for_debuggers(text)).flatten();
            let source = Source::from_bytes(path.unwrap_or_else(|| SOURCE_NAME.into()), text)
                .with_extensions(features::extensions());
            headers.iter().fold(source, |source, (name, text)| source.with_header(name, text))
        }
        Origin::SpirV(module) => Source::from_spirv("the program", &module.specialized())
            .map_err(Error::with(failure))?,
        Origin::Binary(binary) => {
            let mut module = binary.module();
            module.is_correctly_rounded =
                options.iter().any(|it| it == clforge_compiler::CORRECTLY_ROUNDED_MATH);
            return Ok(module);
        }
        Origin::Link => unreachable!("the callers refuse it"),
    };
    let spir = source.to_spir_with(options).map_err(Error::with(failure))?;
    *log += &spir.log;
    Ok(spir.module.named(super::binary::NAME))
}

pub(crate) fn build(
    program: Arc<ProgramObject>,
    count: u32,
    devices: In<cl_device_id>,
    text: Text,
    callback: Option<OnObject>,
    data: Host,
) -> Result {
    devices.objects::<Device>(count, CL_INVALID_VALUE)?;
    let (callback, text) = (optional(callback, data)?, text.unwrap_or_default());
    ensure(!matches!(program.origin, Origin::Link), CL_INVALID_OPERATION, "it is from a link")?;
    let (kind, failure) = (CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_BUILD_PROGRAM_FAILURE);
    run(&program, text.clone(), kind, failure, callback.as_ref(), |log| {
        translate(
            &program,
            &options::for_compiler(&text, CL_INVALID_BUILD_OPTIONS)?,
            &[],
            failure,
            log,
        )
    })
}

fn named(headers: &[Arc<ProgramObject>], names: In<*const c_char>) -> Result<Vec<Header<'_>>> {
    let each = headers.iter().enumerate().map(|(index, header)| {
        let name = names.string(index, 0).or_fail(CL_INVALID_VALUE, "a header's name is null")?;
        let text = header.source().or_fail(CL_INVALID_OPERATION, "a header has no source")?;
        Ok((OsString::from_vec(name), text))
    });
    each.collect()
}

pub(crate) fn compile(
    program: Arc<ProgramObject>,
    count: u32,
    devices: In<cl_device_id>,
    text: Text,
    header_count: u32,
    headers: In<cl_program>,
    names: In<*const c_char>,
    callback: Option<OnObject>,
    data: Host,
) -> Result {
    devices.objects::<Device>(count, CL_INVALID_VALUE)?;
    let (callback, text) = (optional(callback, data)?, text.unwrap_or_default());
    names.list(header_count, CL_INVALID_VALUE)?;
    let headers = headers.objects(header_count, CL_INVALID_VALUE)?;
    headers.iter().try_for_each(|header| program.context.owns(header))?;
    let has_source = matches!(program.origin, Origin::Source(_) | Origin::SpirV(_));
    ensure(has_source, CL_INVALID_OPERATION, "the program has neither source nor SPIR-V")?;
    let headers = named(&headers, names)?;
    let (kind, failure) = (CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_COMPILE_PROGRAM_FAILURE);
    run(&program, text.clone(), kind, failure, callback.as_ref(), |log| {
        let options = options::for_compiler(&text, CL_INVALID_COMPILER_OPTIONS)?;
        translate(&program, &options, &headers, failure, log)
    })
}

pub(crate) fn link(
    context: Arc<Context>,
    count: u32,
    devices: In<cl_device_id>,
    text: Text,
    input_count: u32,
    inputs: In<cl_program>,
    callback: Option<OnObject>,
    data: Host,
) -> Result<(Arc<ProgramObject>, Result)> {
    devices.objects::<Device>(count, CL_INVALID_VALUE)?;
    let (callback, text) = (optional(callback, data)?, text.unwrap_or_default());
    ensure(input_count > 0, CL_INVALID_VALUE, "there is nothing to link")?;
    let module = |input: Arc<ProgramObject>| {
        context.owns(&input)?;
        let binary = input.last.lock().binary.clone();
        let binary = binary.filter(|binary| binary.kind != CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
        Ok(binary
            .or_fail(CL_INVALID_OPERATION, "an input is no compiled object or library")?
            .module())
    };
    let inputs = inputs.objects(input_count, CL_INVALID_VALUE)?;
    let modules = inputs.into_iter().map(module).collect::<Result<Vec<_>>>()?;
    let (kind, failure) = (options::for_linker(&text)?, CL_LINK_PROGRAM_FAILURE);
    // A failed link still returns a program object, so that the application can read its log.
    let program = ProgramObject::new(context, Origin::Link);
    let outcome = run(&program, text, kind, failure, callback.as_ref(), |_| {
        let link = || SpirModule::link(super::binary::NAME, &modules);
        guarded(link).map_err(Error::with(failure))?.map_err(Error::with(failure))
    });
    Ok((program, outcome))
}
