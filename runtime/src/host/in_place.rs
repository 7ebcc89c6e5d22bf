//! Runs kernels on memory that the caller keeps.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

use bytemuck::{bytes_of, cast_slice, cast_slice_mut};
use clforge_catalog::image::{Layout, Sampler};
use clforge_catalog::{Artifact, Kernel, ParameterKind, abi};

use super::{ffi, pool, spread};
use crate::block::{self, Addresses, LocalMemory, Slot};
use crate::{Error, NdRange, printed_bytes};

thread_local! {
    /// The local memory of the work-group that this thread runs.
    static LOCAL: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The value of one kernel parameter.
#[allow(missing_docs)]
pub enum Operand<'a> {
    /// A scalar, vector or struct.
    Value(&'a [u8]),
    /// It need not be aligned for the vectors that the kernel takes it as.
    Buffer(&'a [AtomicU8]),
    /// A null `global` or `constant` pointer.
    Null,
    /// This many bytes of local memory.
    Local(usize),
    Image(&'a Layout, &'a [AtomicU8]),
    Sampler(Sampler),
}

impl Operand<'_> {
    fn suits(&self, kind: ParameterKind) -> bool {
        use ParameterKind as Kind;
        match *self {
            Self::Value(bytes) => kind == Kind::Value(bytes.len()),
            Self::Buffer(_) | Self::Null => kind == Kind::Buffer,
            Self::Local(_) => kind == Kind::Local,
            Self::Sampler(_) => kind == Kind::Sampler,
            Self::Image(layout, pixels) => {
                kind == Kind::Image(layout.shape)
                    && layout.validate().is_ok()
                    && layout.size() <= pixels.len()
            }
        }
    }
}

/// An artifact for this processor, which any number of threads may launch at once.
pub struct InPlace {
    code: ffi::Code,
    kernels: Vec<Kernel>,
}

fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

impl InPlace {
    /// Loads an object, and the others that it calls.
    pub fn load(artifact: &Artifact, parts: &[Vec<u8>]) -> Result<Self, Error> {
        let code = ffi::Code::load(&artifact.code).map_err(Error::Load)?;
        parts.iter().try_for_each(|part| code.add(part)).map_err(Error::Load)?;
        // The first look-up links the object, and so finds what it lacks.
        if let Some(kernel) = artifact.kernels.first() {
            code.entry(&abi::launch_symbol(&kernel.name)).map_err(Error::Load)?;
        }
        Ok(Self { code, kernels: artifact.kernels.clone() })
    }

    /// Runs a kernel on all cores, and gives what it printed. Its calls of printf get `print_room` bytes.
    pub fn run(
        &self,
        name: &str,
        range: &NdRange,
        operands: &[Operand],
        print_room: usize,
    ) -> Result<Vec<u8>, Error> {
        let suits = |kernel: &&Kernel| {
            let mut pairs = operands.iter().zip(&kernel.parameters);
            kernel.parameters.len() == operands.len()
                && pairs.all(|(operand, parameter)| operand.suits(parameter.kind))
        };
        let kernel = self.kernels.iter().find(|kernel| kernel.name == name).filter(suits);
        let kernel = kernel.ok_or_else(|| {
            Error::InvalidLaunch(format!("the program has no kernel `{name}` with those arguments"))
        })?;
        let entry = self.code.entry(&abi::launch_symbol(name)).map_err(Error::Load)?;
        let (mut range, groups) = range.resolve(kernel)?;

        let mut local = LocalMemory::of(kernel);
        let slots = Vec::from_iter(operands.iter().map(|operand| match *operand {
            Operand::Value(bytes) => Slot::Bytes(bytes),
            Operand::Buffer(cells) => Slot::Word(address(cells.as_ptr())),
            Operand::Null => Slot::Word(0),
            Operand::Local(size) => Slot::Word(local.add(size) as u64),
            Operand::Image(layout, cells) => Slot::Image(layout, address(cells.as_ptr())),
            Operand::Sampler(sampler) => Slot::Word(sampler.bits()),
        }));
        let local_size = local.size()?;
        range.local_memory_size = local_size as u64;

        let mut printed = Vec::<u64>::new();
        if kernel.prints {
            let header = abi::PrintBuffer { capacity: print_room as u64, used: 0, lost_calls: 0 };
            printed = vec![0; (size_of_val(&header) + print_room).div_ceil(8)];
            cast_slice_mut(&mut printed)[..size_of_val(&header)].copy_from_slice(bytes_of(&header));
            range.print_buffer = address(printed.as_mut_ptr());
        }

        let mut words = vec![0_u64; block::size(&slots) / 8];
        let bytes = block::bytes(address(words.as_ptr()), &range, &slots, &|_, _, _| [0; 2]);
        cast_slice_mut(&mut words).copy_from_slice(&bytes);
        let (addresses, diverged) =
            (Addresses::of(address(words.as_ptr())), AtomicBool::new(false));
        let run = |first, end| {
            LOCAL.with_borrow_mut(|memory| {
                memory.resize(memory.len().max(local_size + abi::MAX_ALIGNMENT), 0);
                let start =
                    address(memory.as_mut_ptr()).next_multiple_of(abi::MAX_ALIGNMENT as u64);
                if entry.call(&addresses, first, end, start) == abi::DIVERGED {
                    diverged.store(true, Ordering::Relaxed);
                }
            })
        };
        spread(pool()?, &run, groups);
        if diverged.into_inner() {
            Err(Error::Diverged)
        } else {
            Ok(printed_bytes(cast_slice(&printed)))
        }
    }
}
