//! Runs LLVM's SPIR-V back end.

use std::collections::HashMap;

use clforge_ir::Module;
use clforge_toolchain::{self as toolchain, Clang};
use rspirv::spirv::Op;

use crate::Error;
use crate::spirv_words::Words;

/// Generates SPIR-V. The code generator runs in a process of clang, as it keeps a module's labels in a static
/// variable. A second module in one process would get some of the first's ids, and two threads would share them all.
pub(crate) fn run(module: &Module) -> Result<Words, Error> {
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
