//! The instructions that a work-group or a sub-group executes together.

use clforge_catalog::{Space, Type};
use rspirv::spirv::{GroupOperation, Op, Scope};

use super::builtins::Sign::{self, Either, Signed, Unsigned};
use super::builtins::find;
use super::types::INT;
use super::{Operation, Outcome, Reader, Translated, Ty, Value};

/// The operation of a reduction or a scan, and whether OpenCL C has it only among the non-uniform builtins.
fn collective(op: Op) -> Option<(&'static str, Sign, bool)> {
    let name = format!("{op:?}");
    let name = name.strip_prefix("Group")?;
    let operation = name.trim_start_matches("NonUniform").trim_end_matches("KHR");
    let is_non_uniform = operation != name;
    let (operation, sign) = match operation {
        "IAdd" | "FAdd" => ("add", Either),
        "IMul" | "FMul" => ("mul", Either),
        "SMin" | "FMin" => ("min", Signed),
        "UMin" => ("min", Unsigned),
        "SMax" | "FMax" => ("max", Signed),
        "UMax" => ("max", Unsigned),
        "BitwiseAnd" => ("and", Either),
        "BitwiseOr" => ("or", Either),
        "BitwiseXor" => ("xor", Either),
        "LogicalAnd" => ("logical_and", Either),
        "LogicalOr" => ("logical_or", Either),
        "LogicalXor" => ("logical_xor", Either),
        _ => return None,
    };
    Some((operation, sign, is_non_uniform))
}

/// The builtin that takes an instruction's operands after its scope, without its `sub_group_` or `work_group_`.
fn builtin_for(op: Op) -> Option<&'static str> {
    use Op::*;
    Some(match op {
        GroupAll => "all",
        GroupAny => "any",
        GroupBroadcast => "broadcast",
        GroupNonUniformElect => "elect",
        GroupNonUniformAll => "non_uniform_all",
        GroupNonUniformAny => "non_uniform_any",
        GroupNonUniformAllEqual => "non_uniform_all_equal",
        GroupNonUniformBroadcast => "non_uniform_broadcast",
        GroupNonUniformBroadcastFirst => "broadcast_first",
        GroupNonUniformBallot => "ballot",
        GroupNonUniformInverseBallot => "inverse_ballot",
        GroupNonUniformBallotBitExtract => "ballot_bit_extract",
        GroupNonUniformBallotFindLSB => "ballot_find_lsb",
        GroupNonUniformBallotFindMSB => "ballot_find_msb",
        GroupNonUniformShuffle => "shuffle",
        GroupNonUniformShuffleXor => "shuffle_xor",
        GroupNonUniformShuffleUp => "shuffle_up",
        GroupNonUniformShuffleDown => "shuffle_down",
        GroupNonUniformRotateKHR => "rotate",
        _ => return None,
    })
}

impl Reader<'_> {
    /// The start of the names of the builtins for an execution scope.
    pub(super) fn group_prefix(&self, scope: u32) -> Outcome<&'static str> {
        match self.scope(scope) {
            Some(Scope::Workgroup) => Ok("work_group"),
            Some(Scope::Subgroup) => Ok("sub_group"),
            _ => Err("the execution scope must be the constant Workgroup or Subgroup".into()),
        }
    }

    pub(super) fn group(
        &mut self,
        &Operation { op, ref ty, operands, .. }: &Operation,
    ) -> Translated {
        use Op::*;
        Ok(Some(match (op, operands, collective(op), builtin_for(op)) {
            (_, &[scope, kind, ref ids @ ..], Some((operation, sign, is_non_uniform)), _) => {
                let family = match GroupOperation::from_u32(kind) {
                    Some(GroupOperation::ClusteredReduce) => "clustered_",
                    _ if is_non_uniform => "non_uniform_",
                    _ => "",
                };
                let kind =
                    ["reduce", "scan_inclusive", "scan_exclusive", "reduce"].get(kind as usize);
                let kind = kind.ok_or("OpenCL has no such group operation")?;
                self.exchange(
                    &format!("{}_{family}{kind}_{operation}", self.group_prefix(scope)?),
                    sign,
                    ty,
                    ids,
                )?
            }
            (GroupNonUniformRotateKHR, [_, ids @ .., _], ..) if ids.len() == 2 => {
                self.exchange("sub_group_clustered_rotate", Either, ty, &operands[1..])?
            }
            (_, &[scope, ref ids @ ..], _, Some(name)) => {
                self.exchange(&format!("{}_{name}", self.group_prefix(scope)?), Either, ty, ids)?
            }
            (GroupNonUniformBallotBitCount, &[_, kind @ 0..=2, ballot], ..) => {
                let kind = ["bit_count", "inclusive_scan", "exclusive_scan"][kind as usize];
                self.exchange(&format!("sub_group_ballot_{kind}"), Either, ty, &[ballot])?
            }
            (SubgroupShuffleINTEL, ids, ..) => {
                self.exchange("sub_group_shuffle", Either, ty, ids)?
            }
            (SubgroupShuffleXorINTEL, ids, ..) => {
                self.exchange("sub_group_shuffle_xor", Either, ty, ids)?
            }
            (SubgroupShuffleDownINTEL | SubgroupShuffleUpINTEL, &[first, second, delta], ..) => {
                let way = if op == SubgroupShuffleUpINTEL { "up" } else { "down" };
                let (first, second, delta) =
                    (self.value(first)?, self.value(second)?, self.value(delta)?);
                let (seconds, delta) = (self.lanes(&second), self.resize(&delta, 32, false));
                self.each_lane(&first, |r, index, lane| {
                    let other = seconds.get(index).ok_or("the two values differ in type")?.clone();
                    r.builtin(
                        &format!("intel_sub_group_shuffle_{way}"),
                        Either,
                        &[lane, other, delta.clone()],
                    )
                })?
            }
            (
                SubgroupBlockReadINTEL
                | SubgroupBlockWriteINTEL
                | SubgroupImageBlockReadINTEL
                | SubgroupImageBlockWriteINTEL,
                ids @ [_, ..],
                ..,
            ) => self.block_access(ty, ids)?,
            (GroupAsyncCopy, &[_, to, from, count, stride, event], ..) => {
                self.async_copy(&self.pointee(to)?, [to, from, count, stride, event])?
            }
            (UntypedGroupAsyncCopyKHR, &[_, to, from, size, count, stride, event, ..], ..) => {
                let element = match self.index.required_number(size)? {
                    size @ (1 | 2 | 4 | 8) => Ty::Integer(8 * size as u32),
                    size => Ty::Integer(64).by((size / 8).clamp(1, 17) as u32),
                };
                self.async_copy(&element, [to, from, count, stride, event])?
            }
            (GroupWaitEvents, &[_, count, events], ..) => {
                let (count, events) = (self.value(count)?, self.value(events)?);
                let arguments =
                    [self.resize(&count, 32, false), self.in_space(&events, Space::Generic)];
                self.builtin("wait_group_events", Either, &arguments)?
            }
            (ReadClockKHR, &[scope], ..) => {
                let scope = if self.scope(scope) == Some(Scope::Device) {
                    "device"
                } else {
                    self.group_prefix(scope)?
                };
                let clock = self.builtin(&format!("clock_read_{scope}"), Either, &[])?;
                self.cast("bitcast", &clock, ty)
            }
            _ => return Ok(None),
        }))
    }

    /// Calls a builtin that takes a value, if any, and then some ids of work-items or sizes. OpenCL C has an int for
    /// each Boolean, and most of these builtins only for scalars.
    fn exchange(&mut self, name: &str, sign: Sign, ty: &Ty, ids: &[u32]) -> Outcome<Value> {
        let values = self.values(ids)?;
        let bits = if name.starts_with("work_group") { 64 } else { 32 };
        let rest = Vec::from_iter(values.iter().skip(1).flat_map(|value| {
            let resized = self.resize(value, bits, false);
            self.lanes(&resized)
        }));
        let call =
            |r: &mut Self, first: Value| r.builtin(name, sign, &[&[first][..], &rest].concat());
        let result = match values.first() {
            None => self.builtin(name, sign, &[])?,
            Some(first) => {
                let first = if first.ty.bits() == 1 {
                    self.resize(first, 32, false)
                } else {
                    first.clone()
                };
                match call(self, first.clone()) {
                    Err(_) if first.ty.lanes() > 1 => {
                        self.each_lane(&first, |r, _, lane| call(r, lane))?
                    }
                    whole => whole?,
                }
            }
        };
        Ok(match ty.bits() {
            1 => {
                let truths = self.is_nonzero(&result);
                if ty.lanes() == 1 { self.reduce("and", &truths) } else { truths }
            }
            bits if result.ty == INT => self.resize(&result, bits, false),
            _ => result,
        })
    }

    /// A block read, or with a void result a block write, whose last operand is the data.
    fn block_access(&mut self, ty: &Ty, ids: &[u32]) -> Outcome<Value> {
        let arguments = self.values(ids)?;
        let (verb, data) =
            if *ty == Ty::Void { ("write", &arguments[ids.len() - 1].ty) } else { ("read", ty) };
        let element = match data.bits() {
            8 => "_uc",
            16 => "_us",
            64 => "_ul",
            _ => "",
        };
        let name = format!("intel_sub_group_block_{verb}{element}{}", data.width_suffix());
        self.builtin(&name, Either, &arguments)
    }

    fn async_copy(&mut self, element: &Ty, ids: [u32; 5]) -> Outcome<Value> {
        let mut arguments = self.values(&ids)?;
        for size in &mut arguments[2..4] {
            *size = self.resize(size, 64, false);
        }
        let name = if self.index.number(ids[3]) == Some(1) {
            arguments.remove(3);
            "async_work_group_copy"
        } else {
            "async_work_group_strided_copy"
        };
        let copies = |ty: Type| ty.element().is_some_and(|it| Ty::from(Type::from(it)) == *element);
        Ok(self.call_overload(find(name, &arguments, |it| copies(it.parameters[0]))?, &arguments))
    }
}
