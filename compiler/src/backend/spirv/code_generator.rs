//! Runs LLVM's SPIR-V back end.

use std::collections::HashMap;

use clforge_ir::Opcode::{LLVMAnd, LLVMSExt, LLVMTrunc, LLVMZExt};
use clforge_ir::{Builder, Module, Value};
use clforge_toolchain::{self as toolchain, Clang};
use rspirv::spirv::Op;

use super::legalize::each_instruction;
use crate::Error;
use crate::spirv_words::Words;

/// Generates SPIR-V. The code generator runs in a process of clang, as it keeps a module's labels in a static
/// variable. A second module in one process would get some of the first's ids, and two threads would share them all.
pub(crate) fn run(module: &Module) -> Result<Words, Error> {
    each_instruction(module, |build, instruction| Ok(mask(build, instruction)))?;
    let triple = clforge_ir::triple(module);
    // CodeGenPrepare would make `OpIAddCarry` of a sum and a comparison, and IGC lacks that for 64 bits.
    let options =
        "-cc1 -emit-obj -O2 -disable-llvm-passes -mllvm -disable-cgp -x ir -o - -triple".split(' ');
    match Clang::find()?.run(options.chain([&*triple]), &clforge_ir::bitcode(module)) {
        Err(toolchain::Error::Failed { log, .. }) => {
            let cause = log.lines().find(|line| line.contains("error")).unwrap_or("it crashed");
            Err(clforge_ir::Error(format!("its SPIR-V back end: {cause}")).into())
        }
        outcome => Words::read(&outcome?.stdout).map(with_plain_zeros),
    }
}

/// Turns the zero extension of a truncation or a sign extension into a mask. The code generator would do that too, but
/// leave an operand at another width. That gives an invalid module, or for a vector an abort.
fn mask<'c>(build: &Builder<'c>, extension: Value<'c>) -> Option<Value<'c>> {
    let narrow = extension.is(&[LLVMZExt]).then(|| extension.operand(0))?;
    let untruncated = |x: &Value<'c>| x.is(&[LLVMTrunc]).then(|| x.operand(0));
    let source = std::iter::successors(Some(narrow), untruncated).last()?;
    let bits = extension.ty().bits()?;
    let wide = if source.is(&[LLVMSExt]) {
        build.resize(source.operand(0), bits, true)
    } else {
        (source != narrow).then(|| build.resize(source, bits, false))?
    };
    Some(build.binary(LLVMAnd, wide, build.resize(narrow.ty().ones(), bits, false)))
}

/// Replaces null constants by plain zeros. The code generator writes the integer 0 as a null, which may not index a
/// struct, and which older translators abort at.
fn with_plain_zeros(mut module: Words) -> Words {
    let sizes: HashMap<_, _> =
        module.of(Op::TypeInt).map(|ty| (ty.words[0], ty.words[1])).collect();
    for null in module.instructions.iter_mut().filter(|each| each.op == Op::ConstantNull) {
        if let Some(bits) = sizes.get(&null.words[0]) {
            null.op = Op::Constant;
            null.words.resize(2 + bits.div_ceil(32) as usize, 0);
        }
    }
    module
}
