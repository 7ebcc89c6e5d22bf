//! Runs LLVM's SPIR-V back end.

use std::collections::HashMap;

use clforge_toolchain::{self as toolchain, Clang};
use inkwell::module::Module;
use rspirv::spirv::Op;

use super::words::Words;
use crate::Error;

/// It runs within clang, as it keeps a module's labels in a static variable. A second module in one process would get
/// some of the first's ids, and two threads would share them all.
pub(in crate::program) fn generate(module: &Module) -> Result<Words, Error> {
    let triple = module.get_triple();
    let triple = triple.as_str().to_string_lossy();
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

/// It writes the integer 0 as a null, which may not index a struct, and which older translators abort at.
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
