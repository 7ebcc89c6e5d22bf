//! Links object files into this process with LLVM's ORC JIT.

use std::ffi::{CStr, CString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;
use std::sync::LazyLock;

use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::{
    LLVMConsumeError, LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage,
};
use inkwell::llvm_sys::execution_engine::LLVMCreateGDBRegistrationListener;
use inkwell::llvm_sys::orc2::ee::*;
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::{
    LLVMOrcCreateDynamicLibrarySearchGeneratorForPath, LLVMOrcExecutionSessionRef,
    LLVMOrcJITDylibAddGenerator, LLVMOrcObjectLayerRef,
};
use inkwell::targets::{InitializationConfig, Target};
use object::Object;

use crate::dependencies;

/// Converts an LLVM error to a `Result`. `error` must be null, or an error that nothing else has consumed.
unsafe fn check(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: taking the message consumes the error, and the message is freed after the copy.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}

/// Makes a linker that tells debuggers of each object, through GDB's interface for JIT compilers.
extern "C" fn linker_for_debugging(
    _: *mut c_void,
    session: LLVMOrcExecutionSessionRef,
    _: *const c_char,
) -> LLVMOrcObjectLayerRef {
    // SAFETY: the session is live, the JIT takes ownership of the linker, and the listener is never freed.
    unsafe {
        let linker = LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
        LLVMOrcRTDyldObjectLinkingLayerRegisterJITEventListener(
            linker,
            LLVMCreateGDBRegistrationListener(),
        );
        linker
    }
}

/// One program, linked into this process. The JIT generates no code, so it cannot leak this
/// CPU's features into a narrower target.
pub(in crate::backend::host) struct Jit(LLVMOrcLLJITRef);

// SAFETY: LLVM's JIT locks its own state.
unsafe impl Send for Jit {}
// SAFETY: LLVM's JIT locks its own state, so threads may share it.
unsafe impl Sync for Jit {}

impl Jit {
    pub(super) fn new(object: &[u8]) -> Result<Self, String> {
        static NATIVE: LazyLock<Result<(), String>> =
            LazyLock::new(|| Target::initialize_native(&InitializationConfig::default()));
        NATIVE.clone()?;
        let mut jit = ptr::null_mut();
        let has_lines = object::File::parse(object)
            .is_ok_and(|file| file.section_by_name(".debug_line").is_some());
        // SAFETY: creating the JIT consumes the builder.
        unsafe {
            let builder = LLVMOrcCreateLLJITBuilder();
            if has_lines {
                LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(
                    builder,
                    linker_for_debugging,
                    ptr::null_mut(),
                );
            }
            check(LLVMOrcCreateLLJIT(&mut jit, builder))?;
        }
        let jit = Self(jit);
        dependencies::of(object).iter().try_for_each(|path| jit.search(path))?;
        jit.add(object).map(|()| jit)
    }

    /// Loads a shared object, whose symbols then come before those of this process.
    fn search(&self, path: &Path) -> Result<(), String> {
        let path = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
        let mut generator = ptr::null_mut();
        // SAFETY: the JIT is live, and takes ownership of the generator. The user trusts the file as they would a program.
        unsafe {
            let (name, all) = (path.as_ptr(), ptr::null_mut());
            check(LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(
                &mut generator,
                name,
                0,
                None,
                all,
            ))?;
            LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(self.0), generator);
        }
        Ok(())
    }

    pub(super) fn add(&self, object: &[u8]) -> Result<(), String> {
        // SAFETY: the JIT is live, and takes ownership of the copy of the object.
        unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
                object.as_ptr().cast(),
                object.len(),
                c"program".as_ptr(),
            );
            check(LLVMOrcLLJITAddObjectFile(self.0, LLVMOrcLLJITGetMainJITDylib(self.0), buffer))
        }
    }

    pub(super) fn address(&self, symbol: &str) -> Result<usize, String> {
        let symbol = CString::new(symbol).map_err(|error| error.to_string())?;
        let mut address = 0;
        // SAFETY: the JIT is live.
        unsafe {
            check(LLVMOrcLLJITLookup(self.0, &mut address, symbol.as_ptr()))?;
            Ok(address as usize)
        }
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: no `Entry` outlives the JIT.
        unsafe { LLVMConsumeError(LLVMOrcDisposeLLJIT(self.0)) }
    }
}
