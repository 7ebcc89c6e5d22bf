//! Turns LLVM's atomic instructions into SPIR-V's. The code generator makes plain accesses of atomic loads and stores.
//!
//! ```llvm
//! %x = load atomic i32, ptr addrspace(1) %p monotonic   ; becomes
//! %x = call i32 @__spirv_AtomicLoad.p1.i32(ptr addrspace(1) %p, i32 0, i32 0)
//! ```

use clforge_ir::Exchange::*;
use clforge_ir::Opcode::{LLVMAtomicCmpXchg, LLVMAtomicRMW, LLVMLoad, LLVMStore};
use clforge_ir::Ordering::{self, *};
use clforge_ir::{Builder, Machine, Module, Predicate, Value, all_instructions};
use rspirv::spirv::{MemorySemantics, Scope};

use super::legalize::inexpressible;
use crate::Error;
use crate::pipeline::Pass;

pub(super) const PASS: Pass = Pass::new("lower-atomics", |c| lower(&c.module, &c.machine));

fn lower(module: &Module, machine: &Machine) -> Result<(), Error> {
    let is_atomic = |each: &Value| match each.opcode() {
        Some(LLVMLoad | LLVMStore) => each.ordering() != LLVMAtomicOrderingNotAtomic,
        opcode => matches!(opcode, Some(LLVMAtomicRMW | LLVMAtomicCmpXchg)),
    };
    let atomics: Vec<_> = all_instructions(module).into_iter().filter(is_atomic).collect();
    let has_pairs = atomics.iter().any(|atomic| atomic.opcode() == Some(LLVMAtomicCmpXchg));
    for atomic in atomics {
        rewrite(&Builder::before(atomic), atomic).ok_or_else(|| inexpressible(atomic))?;
    }
    if has_pairs {
        machine.run(module, "function(instcombine<no-verify-fixpoint>)")?;
    }
    Ok(())
}

fn rewrite<'c>(build: &Builder<'c>, atomic: Value<'c>) -> Option<()> {
    let (opcode, mut values) = (atomic.opcode()?, atomic.operands());
    let pointer = values.remove(usize::from(opcode == LLVMStore));
    let (ty, space) = (values.first().unwrap_or(&atomic).ty(), pointer.ty().address_space());
    let bits = ty.bits().filter(|&bits| bits >= 32 && ty == ty.with_bits(bits))?;
    let (name, orderings) = match opcode {
        LLVMLoad => ("Load", vec![atomic.ordering()]),
        LLVMStore => ("Store", vec![atomic.ordering()]),
        LLVMAtomicRMW => (exchange_name(atomic)?, vec![atomic.ordering()]),
        // What a failure orders may be no more than what a success does.
        _ => ("CompareExchange", compare_orderings(atomic.orderings()).to_vec()),
    };
    // The new value comes before the expected one.
    values.reverse();
    let scope = if space == 3 { Scope::Workgroup } else { Scope::CrossDevice };
    let constants = [scope as u32].into_iter().chain(orderings.into_iter().map(semantics));
    let constants = constants.map(|word| build.integer(32, word.into()));
    let operands: Vec<_> = [pointer].into_iter().chain(constants).chain(values.clone()).collect();
    let result = if opcode == LLVMStore { atomic.ty() } else { ty };
    let old = build.call(&format!("__spirv_Atomic{name}.p{space}.i{bits}"), result, &operands);
    let pair = || {
        let has_changed = build.compare(Predicate::LLVMIntEQ, old, values[1]);
        build.with_field(build.with_field(atomic.ty().zero(), 0, old), 1, has_changed)
    };
    atomic.erase(Some(if opcode == LLVMAtomicCmpXchg { pair() } else { old }));
    Some(())
}

fn compare_orderings([success, failure]: [Ordering; 2]) -> [Ordering; 2] {
    match (success, failure) {
        (_, LLVMAtomicOrderingSequentiallyConsistent) | (LLVMAtomicOrderingMonotonic, _) => {
            [failure; 2]
        }
        (LLVMAtomicOrderingRelease, LLVMAtomicOrderingAcquire) => {
            [LLVMAtomicOrderingAcquireRelease, failure]
        }
        _ => [success, failure],
    }
}

fn exchange_name(atomic: Value) -> Option<&'static str> {
    Some(match atomic.exchange() {
        LLVMAtomicRMWBinOpXchg => "Exchange",
        LLVMAtomicRMWBinOpAdd => "IAdd",
        LLVMAtomicRMWBinOpSub => "ISub",
        LLVMAtomicRMWBinOpAnd => "And",
        LLVMAtomicRMWBinOpOr => "Or",
        LLVMAtomicRMWBinOpXor => "Xor",
        LLVMAtomicRMWBinOpMax => "SMax",
        LLVMAtomicRMWBinOpMin => "SMin",
        LLVMAtomicRMWBinOpUMax => "UMax",
        LLVMAtomicRMWBinOpUMin => "UMin",
        _ => return None,
    })
}

/// SPIR-V's bits for an ordering, which applies to both memories that work-items share.
fn semantics(ordering: Ordering) -> u32 {
    let order = match ordering {
        LLVMAtomicOrderingAcquire => MemorySemantics::ACQUIRE,
        LLVMAtomicOrderingRelease => MemorySemantics::RELEASE,
        LLVMAtomicOrderingAcquireRelease => MemorySemantics::ACQUIRE_RELEASE,
        LLVMAtomicOrderingSequentiallyConsistent => MemorySemantics::SEQUENTIALLY_CONSISTENT,
        _ => return 0,
    };
    (order | MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::CROSS_WORKGROUP_MEMORY).bits()
}
