//! Rewrites the core instructions that Khronos's translator refuses, gets wrong, or leaves as a call of a function that
//! OpenCL C lacks. Each becomes plainer instructions, which every version of it takes. For example,
//!
//! ```text
//! %pair = OpUMulExtended %Pair %a %b
//! ```
//!
//! becomes an `OpIMul` and OpenCL's `u_mul_hi`, which two `OpCompositeInsert` put into `%pair`.

use std::collections::HashSet;

use rspirv::spirv::{CLOp, Op, Scope, StorageClass};

use super::types::Types;
use crate::spirv_words::{Instruction, Words};

/// "OpenCL.std" as a literal string.
const OPENCL_STD: [u32; 3] =
    [u32::from_le_bytes(*b"Open"), u32::from_le_bytes(*b"CL.s"), u32::from_le_bytes(*b"td\0\0")];

pub(super) fn expand_instructions(module: &mut Words) {
    let mut types = Types::of(module);
    let opencl = types.get(Op::ExtInstImport, &OPENCL_STD);
    module.insert(std::mem::take(&mut types.added), |next| next.op == Op::MemoryModel);
    let mut builder = Builder { types, opencl, code: Vec::new() };
    for instruction in std::mem::take(&mut module.instructions) {
        let start = builder.code.len();
        if builder.expand(&instruction).is_none() {
            builder.code.truncate(start);
            builder.code.push(instruction);
        }
    }
    let Builder { types, code, .. } = builder;
    module.instructions = code;
    blank_unused_sampled_images(module);
    module.insert(types.added, |next| next.op == Op::Function);
    types.capabilities.into_iter().for_each(|capability| module.require(capability));
    module.set_bound(types.bound);
}

/// The translator only removes an `OpSampledImage` together with the sampling that uses it.
fn blank_unused_sampled_images(module: &mut Words) {
    let operands = module.instructions.iter().filter(|each| each.result_type().is_some());
    let may_be_used: HashSet<u32> = operands.flat_map(|each| &each.words[2..]).copied().collect();
    for each in &mut module.instructions {
        if each.op == Op::SampledImage && !may_be_used.contains(&each.words[1]) {
            *each = Instruction::new(Op::Undef, &each.words[..2]);
        }
    }
}

struct Builder {
    types: Types,
    /// The id of OpenCL's extended instruction set.
    opencl: u32,
    code: Vec<Instruction>,
}

impl Builder {
    fn emit(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.types.new_id();
        let instruction = Instruction::new(op, [&[ty, id], operands].concat());
        self.types.note(&instruction);
        self.code.push(instruction);
        id
    }

    fn call(&mut self, function: CLOp, ty: u32, arguments: &[u32]) -> u32 {
        self.emit(Op::ExtInst, ty, &[&[self.opencl, function as u32], arguments].concat())
    }

    /// Emits the replacement of an instruction that needs one. Its last instruction takes over the result's id.
    fn expand(&mut self, instruction: &Instruction) -> Option<()> {
        if let (Op::CopyMemory, &[to, from, ref access @ ..]) =
            (instruction.op, &instruction.words[..])
        {
            let long = self.types.integer(64, 1);
            let size = self.size_of(from, long)?;
            self.code
                .push(Instruction::new(Op::CopyMemorySized, [&[to, from, size], access].concat()));
            return Some(());
        }
        let (ty, id, start) = (instruction.result_type()?, instruction.id()?, self.code.len());
        let result = self.replacement(instruction.op, ty, &instruction.words[2..])?;
        self.code[start..].last_mut().filter(|last| last.id() == Some(result))?.words[1] = id;
        Some(())
    }

    fn replacement(&mut self, op: Op, ty: u32, operands: &[u32]) -> Option<u32> {
        match (op, operands) {
            (Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended, &[a, b]) => {
                let halves = self.low_and_high(op, a, b)?;
                self.composite(ty, &halves)
            }
            (Op::CompositeConstruct, parts) => self.composite(ty, parts),
            (Op::Dot, &[a, b]) => self.wide_dot(ty, a, b),
            (Op::QuantizeToF16, &[value]) => self.quantize(ty, value),
            (Op::SizeOf, &[pointer]) => self.size_of(pointer, ty),
            (
                Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic,
                &[value, by],
            ) => {
                let by = self.resized(by, self.types.shape(ty)?.0)?;
                Some(self.emit(op, ty, &[value, by]))
            }
            (Op::BitCount, &[value]) => {
                let count = self.emit(op, self.types.of_value(value)?, &[value]);
                self.resized(count, self.types.shape(ty)?.0)
            }
            // OpenCL C names a work-item of a sub-group by a uint, and one of a work-group by a size_t.
            (Op::GroupBroadcast, &[scope, value, item]) => {
                let is_sub_group = self.types.lanes(scope)? == [Scope::Subgroup as u64];
                let item = self.resized(item, if is_sub_group { 32 } else { 64 })?;
                Some(self.emit(op, ty, &[scope, value, item]))
            }
            // `get_fence` takes a pointer to void, which is how the translator names one to bytes.
            (Op::GenericPtrMemSemantics, &[pointer]) => {
                let byte = self.types.integer(8, 1);
                let bytes = self.types.get(Op::TypePointer, &[StorageClass::Generic as u32, byte]);
                let pointer = self.emit(Op::Bitcast, bytes, &[pointer]);
                Some(self.emit(op, ty, &[pointer]))
            }
            (Op::Image, &[sampled]) => match self.types.definition(sampled)? {
                (Op::SampledImage, &[_, _, image, _]) => {
                    Some(self.emit(Op::CopyObject, ty, &[image]))
                }
                _ => None,
            },
            // The translator always samples a colour, which for a depth image has the depth first.
            (Op::ImageSampleExplicitLod, _) if self.types.element(ty) == ty => {
                let four = self.types.vector(ty, 4);
                let color = self.emit(op, four, operands);
                Some(self.emit(Op::CompositeExtract, ty, &[color, 0]))
            }
            (Op::ExtInst, &[set, function, a, b]) if set == self.opencl => {
                match CLOp::from_u32(function)? {
                    CLOp::fmax_common => Some(self.call(CLOp::fmax, ty, &[a, b])),
                    CLOp::fmin_common => Some(self.call(CLOp::fmin, ty, &[a, b])),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The unsigned integers of `value`, with so many bits each.
    fn resized(&mut self, value: u32, bits: u32) -> Option<u32> {
        let (own_bits, lanes) = self.types.shape(self.types.of_value(value)?)?;
        let ty = self.types.integer(bits, lanes);
        Some(if own_bits == bits { value } else { self.emit(Op::UConvert, ty, &[value]) })
    }

    fn is_less(&mut self, op: Op, a: u32, b: u32) -> Option<u32> {
        let (_, lanes) = self.types.shape(self.types.of_value(a)?)?;
        let boolean = self.types.get(Op::TypeBool, &[]);
        let truths = self.types.vector(boolean, lanes);
        Some(self.emit(op, truths, &[a, b]))
    }

    /// The wrapped result, and the carry, the borrow or the high half of the product.
    fn low_and_high(&mut self, op: Op, a: u32, b: u32) -> Option<[u32; 2]> {
        let ty = self.types.of_value(a)?;
        let (low, overflows) = match op {
            Op::IAddCarry => {
                let sum = self.emit(Op::IAdd, ty, &[a, b]);
                (sum, self.is_less(Op::ULessThan, sum, a)?)
            }
            Op::ISubBorrow => {
                (self.emit(Op::ISub, ty, &[a, b]), self.is_less(Op::ULessThan, a, b)?)
            }
            _ => {
                let high = if op == Op::SMulExtended { CLOp::s_mul_hi } else { CLOp::u_mul_hi };
                return Some([self.emit(Op::IMul, ty, &[a, b]), self.call(high, ty, &[a, b])]);
            }
        };
        let (one, zero) = (self.types.splat(ty, 1)?, self.types.splat(ty, 0)?);
        Some([low, self.emit(Op::Select, ty, &[overflows, one, zero])])
    }

    fn split(&mut self, value: u32) -> Option<Vec<u32>> {
        let ty = self.types.of_value(value)?;
        let (element, (_, lanes)) = (self.types.element(ty), self.types.shape(ty)?);
        let lane = |lane| {
            if lanes == 1 {
                value
            } else {
                self.emit(Op::CompositeExtract, element, &[value, lane])
            }
        };
        Some((0..lanes).map(lane).collect())
    }

    /// The parts of a vector may be shorter vectors.
    fn composite(&mut self, ty: u32, parts: &[u32]) -> Option<u32> {
        let parts = match self.types.definition(ty)? {
            (Op::TypeVector, _) => {
                parts.iter().map(|&part| self.split(part)).collect::<Option<Vec<_>>>()?.concat()
            }
            _ => parts.into(),
        };
        let blank = self.types.blank(Op::Undef, ty);
        let insert =
            |whole, (index, part)| self.emit(Op::CompositeInsert, ty, &[part, whole, index]);
        Some((0..).zip(parts).fold(blank, insert))
    }

    /// OpenCL C's `dot` has at most four lanes.
    fn wide_dot(&mut self, ty: u32, a: u32, b: u32) -> Option<u32> {
        let vector = self.types.of_value(a)?;
        self.types.shape(vector).filter(|&(_, lanes)| lanes > 4)?;
        let products = self.emit(Op::FMul, vector, &[a, b]);
        self.split(products)?.into_iter().reduce(|sum, next| self.emit(Op::FAdd, ty, &[sum, next]))
    }

    /// The nearest half, or a zero where that is subnormal.
    fn quantize(&mut self, ty: u32, value: u32) -> Option<u32> {
        let (half, (_, lanes)) = (self.types.get(Op::TypeFloat, &[16]), self.types.shape(ty)?);
        let halves = self.types.vector(half, lanes);
        let narrow = self.emit(Op::FConvert, halves, &[value]);
        let rounded = self.emit(Op::FConvert, ty, &[narrow]);
        let least_normal =
            self.types.splat(ty, half::f16::MIN_POSITIVE.to_f32().to_bits().into())?;
        let magnitude = self.call(CLOp::fabs, ty, &[rounded]);
        let is_tiny = self.is_less(Op::FOrdLessThan, magnitude, least_normal)?;
        let zero = self.types.splat(ty, 0)?;
        let zero = self.call(CLOp::copysign, ty, &[zero, value]);
        Some(self.emit(Op::Select, ty, &[is_tiny, zero, rounded]))
    }

    /// The address of the second element of an array at address 0.
    fn size_of(&mut self, pointer: u32, ty: u32) -> Option<u32> {
        let pointer_type = self.types.of_value(pointer)?;
        let (null, one) =
            (self.types.blank(Op::ConstantNull, pointer_type), self.types.splat(ty, 1)?);
        let second = self.emit(Op::PtrAccessChain, pointer_type, &[null, one]);
        Some(self.emit(Op::ConvertPtrToU, ty, &[second]))
    }
}
