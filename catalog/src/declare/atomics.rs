//! Atomic functions.

use super::{Declarations, declare};
use crate::Qualifier::{Plain, Volatile};
use crate::Scalar::{Double, Float, Half, Int, Long, UInt, ULong};
use crate::Space::{Generic, Global, Local, Private};
use crate::Type::{Bool, MemoryOrder, MemoryScope, Void};
use crate::{Pointee, Space, Type};

pub(super) fn atomics(d: &mut Declarations) {
    for space in [Global, Local] {
        opencl_1(d, space);
    }
    for space in [Global, Local, Generic] {
        c11(d, space);
    }
}

fn opencl_1(d: &mut Declarations, space: Space) {
    for (prefix, types) in [("atomic", &[Int, UInt][..]), ("atom", &[Int, UInt, Long, ULong])] {
        for &t in types {
            let pointer = space.pointer(Volatile, t);
            declare!(d, (format!("{prefix}_inc {prefix}_dec")): pointer => t);
            for operation in ["add", "sub", "xchg", "min", "max", "and", "or", "xor"] {
                declare!(d, (format!("{prefix}_{operation}")): pointer, t => t);
            }
            declare!(d, (format!("{prefix}_cmpxchg")): pointer, t, t => t);
        }
    }
    declare!(d, "atomic_xchg": space.pointer(Volatile, Float), Float => Float);
}

fn c11(d: &mut Declarations, space: Space) {
    let atomic = |scalar| space.pointer(Volatile, Pointee::Atomic(scalar));
    for t in [Int, UInt, Long, ULong, Half, Float, Double] {
        let operands = [atomic(t), t.into()];
        ordered(d, "load", t.into(), &[atomic(t)], 1);
        ordered(d, "store", Void, &operands, 1);
        ordered(d, "exchange fetch_add fetch_sub fetch_min fetch_max", t.into(), &operands, 1);
        if !t.is_float() {
            ordered(d, "fetch_and fetch_or fetch_xor", t.into(), &operands, 1);
        }
        if t != Half {
            d.add("atomic_init", Void, &operands);
            for expected in
                if space == Generic { &[Generic][..] } else { &[Global, Local, Private] }
            {
                let operands = [atomic(t), expected.pointer(Plain, t), t.into()];
                ordered(d, "compare_exchange_strong compare_exchange_weak", Bool, &operands, 2);
            }
        }
    }
    // atomic_flag is atomic_int.
    ordered(d, "flag_test_and_set", Bool, &[atomic(Int)], 1);
    ordered(d, "flag_clear", Void, &[atomic(Int)], 1);

    // atomic_uintptr_t and atomic_intptr_t, with an operand of the other signedness.
    ordered(d, "fetch_add fetch_sub", ULong.into(), &[atomic(ULong), Long.into()], 1);
    if space != Generic {
        for (t, operand) in [(ULong, Long), (Long, ULong)] {
            ordered(
                d,
                "fetch_and fetch_or fetch_xor fetch_min",
                t.into(),
                &[atomic(t), operand.into()],
                1,
            );
        }
    }
}

/// Declares `atomic_NAME`, and `atomic_NAME_explicit` with `orders` memory orders, with and without a scope.
fn ordered(d: &mut Declarations, names: &str, result: Type, operands: &[Type], orders: usize) {
    let with_orders = [operands, &vec![MemoryOrder; orders]].concat();
    let with_scope = [&with_orders[..], &[MemoryScope]].concat();
    for name in names.split(' ') {
        d.add(&format!("atomic_{name}"), result, operands);
        d.add(&format!("atomic_{name}_explicit"), result, &with_orders);
        d.add(&format!("atomic_{name}_explicit"), result, &with_scope);
    }
}
