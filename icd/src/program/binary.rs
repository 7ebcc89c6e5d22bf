//! Encodes and decodes program binaries, whose format docs/formats.md describes. A binary holds spir64 bitcode, so it
//! works on every target and with every later version of the library.

use clforge_compiler::SpirModule;
use clforge_toolchain::Key;

use crate::cl::*;
use crate::error::{Error, OrFail, Result, ensure};

const MAGIC: &[u8; 16] = b"clforge-program\0";
const VERSION: u32 = 1;
/// What messages call a program's module.
pub(super) const NAME: &str = "the program";

pub(super) struct Binary {
    pub(super) kind: cl_program_binary_type,
    pub(super) bitcode: Vec<u8>,
}

/// The checksum of a binary. Corrupt bitcode could otherwise crash LLVM, and with it the application.
fn digest(kind: &[u8; 4], bitcode: &[u8]) -> [u8; 32] {
    Key::default().with(kind).with(bitcode).digest()
}

impl Binary {
    pub(super) fn module(&self) -> SpirModule {
        SpirModule::from_bitcode(NAME, self.bitcode.clone())
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let kind = self.kind.to_le_bytes();
        let digest = digest(&kind, &self.bitcode);
        [&MAGIC[..], &VERSION.to_le_bytes(), &kind, &digest, &self.bitcode].concat()
    }

    pub(super) fn decode(bytes: &[u8]) -> Result<Self> {
        let start = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
        let (&version, rest) = start.or_fail(CL_INVALID_BINARY, "it is no binary of clforge's")?;
        let version = u32::from_le_bytes(version);
        if version != VERSION {
            let cause =
                format!("the binary has version {version}, and this driver reads {VERSION}");
            return Err(Error::new(CL_INVALID_BINARY, cause));
        }
        let fields = rest
            .split_first_chunk()
            .and_then(|(kind, rest)| Some((kind, rest.split_first_chunk()?)));
        let (kind, (hash, bitcode)) =
            fields.or_fail(CL_INVALID_BINARY, "the binary is cut short")?;
        ensure(*hash == digest(kind, bitcode), CL_INVALID_BINARY, "the binary is damaged")?;
        Ok(Self { kind: u32::from_le_bytes(*kind), bitcode: bitcode.to_vec() })
    }
}
