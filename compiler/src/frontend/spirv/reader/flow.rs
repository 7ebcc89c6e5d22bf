//! The blocks of a function: their order, their terminators and their phis.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::Op;

use super::emit::list;
use super::{Outcome, Reader, Ty, located};
use crate::spirv_words::Instruction;

struct Block<'m> {
    body: &'m [Instruction],
    terminator: &'m Instruction,
    /// A block comes once for each edge to it.
    successors: Vec<u32>,
}

fn is_terminator(op: Op) -> bool {
    matches!(
        op,
        Op::Branch
            | Op::BranchConditional
            | Op::Switch
            | Op::Return
            | Op::ReturnValue
            | Op::Unreachable
    )
}

/// The labels of the blocks that can be reached, in reverse postorder. Each definition then comes before its uses,
/// except for those in a phi.
fn reachable(entry: u32, blocks: &HashMap<u32, Block>) -> Outcome<Vec<u32>> {
    let (mut order, mut seen, mut path) = (Vec::new(), HashSet::from([entry]), vec![(entry, 0)]);
    while let Some((label, next)) = path.pop() {
        let block =
            blocks.get(&label).ok_or_else(|| format!("%{label} is no block of its function"))?;
        match block.successors.iter().nth_back(next) {
            Some(&successor) => {
                path.push((label, next + 1));
                path.extend(seen.insert(successor).then_some((successor, 0)));
            }
            None => order.push(label),
        }
    }
    order.reverse();
    Ok(order)
}

impl<'m> Reader<'m> {
    /// The value and the label of each case of a switch.
    fn cases(&self, selector: u32, words: &[u32]) -> Outcome<Vec<(u64, u32)>> {
        let bits = self.ty(self.index.type_of(selector)?)?.bits().clamp(1, 64);
        let case = |words: &[u32]| match *words {
            [low, high, label] => (u64::from(high) << 32 | u64::from(low), label),
            _ => (u64::from(words[0]) & u64::MAX >> (64 - bits), words[1]),
        };
        Ok(words.chunks_exact(bits.div_ceil(32) as usize + 1).map(case).collect())
    }

    /// Splits off the block whose label is the first of `instructions`.
    fn block(&self, instructions: &'m [Instruction]) -> Outcome<Block<'m>> {
        let end = instructions.iter().position(|it| is_terminator(it.op));
        let end = end.ok_or_else(|| {
            located(&instructions[0], "the block has no terminator that is supported")
        })?;
        let terminator = &instructions[end];
        let successors = match (terminator.op, &terminator.words[..]) {
            (Op::Branch, labels) => labels.into(),
            (Op::BranchConditional, &[_, yes, no, ..]) => vec![yes, no],
            (Op::Switch, &[selector, default, ref cases @ ..]) => {
                self.cases(selector, cases)?.iter().map(|case| case.1).chain([default]).collect()
            }
            _ => Vec::new(),
        };
        Ok(Block { body: &instructions[1..end], terminator, successors })
    }

    /// Writes the blocks of a function. The first instruction is a label.
    pub(super) fn blocks(&mut self, instructions: &'m [Instruction]) -> Outcome<()> {
        let each = instructions.chunk_by(|_, next| next.op != Op::Label);
        let blocks = each
            .map(|all| Ok((all[0].words[0], self.block(all)?)))
            .collect::<Outcome<HashMap<_, _>>>()?;
        let order = reachable(instructions[0].words[0], &blocks)?;
        let (mut edges, mut phis) = (HashMap::<_, usize>::new(), Vec::new());
        self.emit(&Ty::Void, format_args!("br label %b{}", order[0]));
        for label in order {
            let Block { body, terminator, successors } = &blocks[&label];
            successors
                .iter()
                .for_each(|&successor| *edges.entry((label, successor)).or_default() += 1);
            self.body.code.push(format!("b{label}:"));
            for instruction in *body {
                let written = match (instruction.op, &instruction.words[..]) {
                    (Op::Phi, &[ty, id, ..]) => self.ty(ty).map(|ty| {
                        phis.push((self.body.code.len(), label, instruction));
                        self.body.code.push(String::new());
                        self.body.values.insert(id, ty.value(format_args!("%v{id}")));
                    }),
                    _ => self.operation(instruction),
                };
                written.map_err(|cause| located(instruction, &cause))?;
            }
            self.terminator(terminator).map_err(|cause| located(terminator, &cause))?;
        }
        for (line, label, phi) in phis {
            self.body.code[line] =
                self.phi(label, phi, &edges).map_err(|cause| located(phi, &cause))?;
        }
        Ok(())
    }

    /// LLVM's phi has an entry for each edge, and SPIR-V's for each predecessor, even one that cannot be reached.
    fn phi(
        &mut self,
        label: u32,
        phi: &Instruction,
        edges: &HashMap<(u32, u32), usize>,
    ) -> Outcome<String> {
        let mut entries = Vec::new();
        for &[value, from] in phi.words[2..].as_chunks().0 {
            if let Some(&count) = edges.get(&(from, label)) {
                entries.extend(vec![format!("[{}, %b{from}]", self.value(value)?.text); count]);
            }
        }
        Ok(format!("  %v{} = phi {} {}", phi.words[1], self.ty(phi.words[0])?, list(entries)))
    }

    fn terminator(&mut self, instruction: &Instruction) -> Outcome<()> {
        let text = match (instruction.op, &instruction.words[..]) {
            (Op::Branch, [to]) => format!("br label %b{to}"),
            (Op::BranchConditional, &[condition, yes, no, ..]) => {
                format!("br {}, label %b{yes}, label %b{no}", self.value(condition)?)
            }
            (Op::Switch, &[selector, default, ref cases @ ..]) => {
                let (cases, selector) = (self.cases(selector, cases)?, self.value(selector)?);
                let cases = cases
                    .iter()
                    .map(|(value, label)| format!(" {} {value}, label %b{label}", selector.ty));
                format!("switch {selector}, label %b{default} [{} ]", String::from_iter(cases))
            }
            (Op::Return, _) => "ret void".into(),
            (Op::ReturnValue, &[value]) => format!("ret {}", self.value(value)?),
            (Op::Unreachable, _) => "unreachable".into(),
            _ => return Err("the instruction has the wrong operands".into()),
        };
        self.emit(&Ty::Void, text);
        Ok(())
    }
}
