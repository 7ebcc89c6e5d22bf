//! Makes the instruction `OpX` of each call of a function `__spirv_X`.
//!
//! The code generator knows only some of those names, drops image operands and gives conversions the wrong signs. So it
//! sees plain calls, which are replaced in its output, by SPIR-V's grammar.

use std::collections::{BTreeSet, HashMap};

use clforge_ir::{Module, is_defined, name};
use rspirv::grammar::{self, INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{Capability, Decoration, GroupOperation, ImageOperands, Op};

use crate::Error;
use crate::spirv_words::{Instruction, Words};

const PREFIX: &str = "__spirv_";
/// The prefix that such a function has while the code generator runs.
const HIDDEN: &str = "clforge.instruction.";
/// The suffixes of rounding modes, in the order of `FPRoundingMode`.
const ROUNDINGS: [&str; 4] = ["rte", "rtz", "rtp", "rtn"];

/// What follows the prefix: the instruction, and then perhaps a type and decorations, each after a `_`.
fn unmangled(symbol: &str) -> Option<&str> {
    let (before, rest) = symbol.split_once(PREFIX)?;
    match before.strip_prefix("_Z") {
        Some(length) => rest.get(..length.parse::<usize>().ok()?.checked_sub(PREFIX.len())?),
        None => rest.split('.').next(),
    }
}

fn grammar_of(name: &str) -> Option<&'static grammar::Instruction<'static>> {
    INSTRUCTION_TABLE.iter().find(|each| name.split('_').next() == Some(each.opname))
}

/// Renames the functions that stand for instructions. Built-in variables and extended instructions stay the code
/// generator's.
pub(super) fn hide(module: &Module) {
    for (number, function) in module.get_functions().filter(|&f| !is_defined(f)).enumerate() {
        if let Some(name) = unmangled(&name(function)).filter(|name| grammar_of(name).is_some()) {
            function.as_global_value().set_name(&format!("{HIDDEN}{name}_{number}"));
        }
    }
}

/// Replaces each call of a function that [`hide`] renamed by its instruction.
pub(super) fn reveal(module: &mut Words) -> Result<(), Error> {
    let imports = module
        .of(Op::Decorate)
        .filter(|each| each.words[1] == Decoration::LinkageAttributes as u32);
    let names: HashMap<_, _> = imports
        .filter_map(|each| Some((each.words[0], each.text(2).strip_prefix(HIDDEN)?.to_owned())))
        .collect();
    let old = std::mem::take(&mut module.instructions);
    let definitions = old.iter().filter_map(|each| Some((each.id()?, each))).collect();
    let mut revealer = Revealer {
        module,
        definitions,
        types: Vec::new(),
        decorations: Vec::new(),
        capabilities: BTreeSet::new(),
    };

    let (mut dropped, mut is_inside) = (BTreeSet::new(), false);
    for instruction in &old {
        is_inside |= instruction.op == Op::Function && names.contains_key(&instruction.words[1]);
        let callee = instruction.words.get(2).filter(|_| instruction.op == Op::FunctionCall);
        if is_inside {
            dropped.extend(instruction.id());
            is_inside = instruction.op != Op::FunctionEnd;
        } else if let Some(name) = callee.and_then(|callee| names.get(callee)) {
            let new = revealer.instruction(name, instruction).ok_or_else(|| {
                let op = name.split('_').next().unwrap_or_default();
                Error::Unsupported(format!(
                    "a call of {PREFIX}{op} has a variable where SPIR-V takes a constant"
                ))
            })?;
            dropped.extend(instruction.id().filter(|_| new.id().is_none()));
            revealer.module.instructions.push(new);
        } else {
            revealer.module.instructions.push(instruction.clone());
        }
    }

    let Revealer { types, decorations, capabilities, .. } = revealer;
    // The types of the dropped functions go too. PoCL 7.1 crashes on one that mentions a sampled image.
    let pointees = module.of(Op::TypePointer).map(|pointer| pointer.words[2]);
    let used = BTreeSet::from_iter(
        module.of(Op::Function).map(|function| function.words[3]).chain(pointees),
    );
    dropped
        .extend(module.of(Op::TypeFunction).map(|ty| ty.words[0]).filter(|id| !used.contains(id)));
    module.instructions.retain(|each| {
        !(matches!(each.op, Op::Name | Op::Decorate | Op::TypeFunction)
            && dropped.contains(&each.words[0]))
    });
    module.insert(types, |next| next.op == Op::Function);
    module.insert(decorations, |next| next.op.is_type());
    capabilities.into_iter().for_each(|capability| module.require(capability));
    Ok(())
}

struct Revealer<'a> {
    module: &'a mut Words,
    definitions: HashMap<u32, &'a Instruction>,
    types: Vec<Instruction>,
    decorations: Vec<Instruction>,
    capabilities: BTreeSet<Capability>,
}

impl Revealer<'_> {
    fn constant(&self, id: u32) -> Option<u32> {
        match self.definitions.get(&id)? {
            Instruction { op: Op::Constant, words } => Some(words[2]),
            Instruction { op: Op::ConstantNull, .. } => Some(0),
            _ => None,
        }
    }

    fn type_of(&self, id: u32) -> Option<u32> {
        self.definitions.get(&id)?.result_type()
    }

    fn instruction(&mut self, name: &str, call: &Instruction) -> Option<Instruction> {
        let (grammar, &[ty, id, _, ref arguments @ ..]) = (grammar_of(name)?, &call.words[..])
        else {
            return None;
        };
        let mut kinds = grammar.operands.iter().map(|operand| operand.kind).peekable();
        let mut words = Vec::new();
        if kinds.next_if_eq(&OperandKind::IdResultType).and_then(|_| kinds.next()).is_some() {
            words.extend([ty, id]);
        }
        let first = words.len();
        for (index, &argument) in arguments.iter().enumerate() {
            use OperandKind::{IdMemorySemantics, IdRef, IdScope};
            match kinds.next() {
                None | Some(IdRef | IdScope | IdMemorySemantics) => words.push(argument),
                Some(OperandKind::ImageOperands) => {
                    words.extend(self.image_operands(&arguments[index..])?)
                }
                Some(kind) => {
                    let literal = self.constant(argument)?;
                    if kind == OperandKind::GroupOperation
                        && literal == GroupOperation::ClusteredReduce as u32
                    {
                        self.capabilities.insert(Capability::GroupNonUniformClustered);
                    }
                    words.push(literal);
                }
            }
        }
        if grammar.opname.starts_with("Atomic") {
            let value = if first > 0 { ty } else { self.type_of(*arguments.last()?)? };
            if self.definitions.get(&value)?.words[1] == 64 {
                self.capabilities.insert(Capability::Int64Atomics);
            }
            words[first] = self.pointing_to(value, words[first])?;
        }
        // Any one of these will do.
        if !grammar.capabilities.contains(&Capability::Kernel) {
            self.capabilities.extend(grammar.capabilities.first());
        }
        if grammar.opcode == Op::ImageQueryLevels {
            self.capabilities.insert(Capability::ImageMipmap);
        }
        for suffix in name.split('_') {
            let decoration = match ROUNDINGS.iter().position(|&rounding| rounding == suffix) {
                Some(mode) => vec![id, Decoration::FPRoundingMode as u32, mode as u32],
                None if suffix == "sat" => vec![id, Decoration::SaturatedConversion as u32],
                None => continue,
            };
            self.decorations.push(Instruction::new(Op::Decorate, decoration));
        }
        Some(Instruction::new(grammar.opcode, words))
    }

    /// The mask, from the arguments that start with it. It is left out if it is empty.
    fn image_operands(&mut self, arguments: &[u32]) -> Option<Option<u32>> {
        let mut mask = ImageOperands::from_bits_retain(self.constant(arguments[0])?);
        if self.module.version() < 4 {
            mask -= ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND;
        }
        if mask.contains(ImageOperands::GRAD)
            || (mask.contains(ImageOperands::LOD) && self.constant(*arguments.get(1)?) != Some(0))
        {
            self.capabilities.insert(Capability::ImageMipmap);
        }
        Some((!mask.is_empty()).then_some(mask.bits()))
    }

    /// Casts `pointer` to a pointer to `pointee` if need be. The code generator has only guessed what it points to.
    fn pointing_to(&mut self, pointee: u32, pointer: u32) -> Option<u32> {
        let &[_, class, guess] = &self.definitions.get(&self.type_of(pointer)?)?.words[..] else {
            return None;
        };
        if guess == pointee {
            return Some(pointer);
        }
        let known = self.definitions.values().copied().chain(&self.types);
        let known =
            known.filter(|ty| ty.op == Op::TypePointer && ty.words[1..] == [class, pointee]);
        let ty = known.map(|ty| ty.words[0]).min().unwrap_or_else(|| {
            let ty = self.module.new_id();
            self.types.push(Instruction::new(Op::TypePointer, [ty, class, pointee]));
            ty
        });
        let cast = self.module.new_id();
        self.module.instructions.push(Instruction::new(Op::Bitcast, [ty, cast, pointer]));
        Some(cast)
    }
}
