//! Writes a SPIR-V module as the text of a spir64 module, such as clang makes of OpenCL C.
//!
//! An instruction becomes LLVM's own where there is one, and otherwise a call of the OpenCL C builtin with the same
//! meaning. Text, unlike LLVM's builder, is checked before it is used, so a damaged module gives an error and no crash.
//!
//! `globals` reads the types, constants and variables, `functions` and `kernels` the functions, and `flow` their blocks.
//! Each other module has one class of instructions.

mod arithmetic;
mod atomics;
mod builtins;
mod composites;
mod conversions;
mod emit;
mod extended;
mod flow;
mod function_pointers;
mod functions;
mod globals;
mod groups;
mod images;
mod index;
mod inputs;
mod kernels;
mod lines;
mod memory;
mod types;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use rspirv::spirv::{AddressingModel, MemoryModel, Op};

use super::LATEST_MINOR_VERSION;
use crate::spirv_words::{Instruction, Words};
use emit::{Body, Value};
use index::Index;
use types::Ty;

/// A result whose error says why the module cannot be read.
type Outcome<T> = Result<T, String>;

const HEADER: &str = r#"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"
"#;

struct Reader<'m> {
    index: Index<'m>,
    types: HashMap<u32, Ty>,
    /// The constants, and the addresses of the global variables.
    constants: HashMap<u32, Value>,
    /// The text of all composite constants so far, in bytes.
    constant_bytes: usize,
    /// The declarations and definitions of the functions that the reader itself has called, by their symbols.
    helpers: BTreeMap<String, String>,
    lines: lines::Lines,
    /// The function that is being read.
    body: Body,
    out: String,
}

/// An instruction within a function.
struct Operation<'m> {
    op: Op,
    /// The id of the result, or 0.
    id: u32,
    /// The type of the result, which is void if there is none.
    ty: Ty,
    operands: &'m [u32],
}

/// The result of a function for one class of instructions. It is `None` for an instruction of another class, or one
/// with the wrong number of operands.
type Translated = Outcome<Option<Value>>;

pub(super) fn to_ir(mut module: Words) -> Outcome<String> {
    if module.version() > LATEST_MINOR_VERSION {
        let version = module.version();
        return Err(format!(
            "it has version 1.{version}, and the latest is 1.{LATEST_MINOR_VERSION}"
        ));
    }
    let opencl = [AddressingModel::Physical64 as u32, MemoryModel::OpenCL as u32];
    if module.of(Op::MemoryModel).any(|model| model.words != opencl) {
        return Err("its memory model is not `Physical64 OpenCL`".into());
    }
    index::join_continued(&mut module.instructions);
    let all = &module.instructions[..];
    let mut reader = Reader {
        index: Index::of(all),
        types: HashMap::new(),
        constants: HashMap::new(),
        constant_bytes: 0,
        helpers: BTreeMap::new(),
        lines: lines::Lines::default(),
        body: Body::default(),
        out: HEADER.into(),
    };
    let (globals, functions) =
        all.split_at(all.iter().position(|it| it.op == Op::Function).unwrap_or(all.len()));
    globals.iter().try_for_each(|it| reader.global(it).map_err(|cause| located(it, &cause)))?;
    for function in functions.split_inclusive(|it| it.op == Op::FunctionEnd) {
        reader.function(function)?;
    }
    module.of(Op::EntryPoint).try_for_each(|entry| reader.kernel(entry))?;
    let Reader { mut out, helpers, lines, index, .. } = reader;
    for (symbol, text) in helpers {
        if !index.imports(&symbol) {
            let _ = writeln!(out, "{text}");
        }
    }
    Ok(out + &lines.finish())
}

/// Adds the instruction at fault to the cause of an error.
fn located(instruction: &Instruction, cause: &str) -> String {
    let result = instruction.id().map(|id| format!("%{id} = ")).unwrap_or_default();
    format!("in `{result}Op{:?}`, {cause}", instruction.op)
}

impl<'m> Reader<'m> {
    /// Writes an instruction that is neither a phi nor a terminator.
    fn operation(&mut self, instruction: &'m Instruction) -> Outcome<()> {
        let (id, ty) = (instruction.id(), instruction.result_type());
        let operation = Operation {
            op: instruction.op,
            id: id.unwrap_or(0),
            ty: ty.map_or(Ok(Ty::Void), |ty| self.ty(ty))?,
            operands: &instruction.words[usize::from(id.is_some()) + usize::from(ty.is_some())..],
        };
        let classes: [fn(&mut Self, &Operation) -> Translated; 10] = [
            Self::memory,
            Self::arithmetic,
            Self::conversion,
            Self::composite,
            Self::call,
            Self::extended,
            Self::atomic,
            Self::group,
            Self::image,
            Self::hint,
        ];
        for class in classes {
            if let Some(value) = class(self, &operation)? {
                self.body.values.extend(id.map(|id| (id, value)));
                return Ok(());
            }
        }
        Err("the instruction is not supported, or has the wrong operands".into())
    }

    /// The instructions that do not change what a kernel computes.
    fn hint(&mut self, &Operation { op, ref ty, operands, .. }: &Operation) -> Translated {
        Ok(Some(match (op, operands) {
            (Op::CopyObject | Op::ExpectKHR | Op::ArithmeticFenceEXT, &[value, ..]) => {
                self.value(value)?
            }
            (Op::Undef, _) => ty.value("undef"),
            (Op::Line, &[file, line, column]) => self.set_line(file, line, column),
            (
                Op::Nop
                | Op::NoLine
                | Op::LoopMerge
                | Op::SelectionMerge
                | Op::LoopControlINTEL
                | Op::LifetimeStart
                | Op::LifetimeStop
                | Op::AssumeTrueKHR,
                _,
            ) => Value::none(),
            _ => return Ok(None),
        }))
    }
}
