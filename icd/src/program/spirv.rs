//! A program in SPIR-V, and its specialisation constants.

use clforge_compiler::spirv::SpirvModule;
use parking_lot::Mutex;

use crate::cl::*;
use crate::error::{Error, OrFail, Result, ensure};
use crate::ffi::Host;

pub(super) struct SpirV {
    /// The module as the application supplied it.
    pub(super) bytes: Vec<u8>,
    /// The module with the default of each specialisation constant replaced by the value that has been set.
    module: Mutex<SpirvModule>,
}

impl SpirV {
    pub(super) fn new(bytes: Vec<u8>) -> Result<Self> {
        let module =
            SpirvModule::read("the program", &bytes).map_err(Error::with(CL_INVALID_VALUE))?;
        Ok(Self { module: Mutex::new(module), bytes })
    }

    pub(super) fn specialized(&self) -> Vec<u8> {
        self.module.lock().bytes()
    }

    pub(super) fn specialize(&self, id: u32, size: usize, value: Host) -> Result {
        let mut module = self.module.lock();
        let own_size =
            module.constant_size(id).or_fail(CL_INVALID_SPEC_ID, "no constant has that id")?;
        ensure(size == own_size, CL_INVALID_VALUE, "the size is not the constant's")?;
        let mut word = [0; 8];
        word[..size].copy_from_slice(&value.bytes(size)?.to_vec());
        module.specialize(id, u64::from_le_bytes(word));
        Ok(())
    }
}
