//! Has clang compile calls of builtins, which is how clforge learns what an ABI makes of them.

use std::fmt::Write;

use clforge_catalog::{Overload, Target, Type};
use clforge_ir::{AsContextRef, Context, Module};
use clforge_toolchain::{FrontEnd, Input};

use crate::Error;

/// The declarations are the source's own, and a call that changes the ABI is just what is wanted.
const OPTIONS: &str = "-x cl -cl-std=CL3.0 -cl-no-stdinc -Xclang -cl-ext=+all -include opencl-c-base.h -O2 \
    -Xclang -disable-llvm-passes -fno-convergent-functions -fPIC -w -emit-llvm -c -o -";

/// Compiles OpenCL C that declares all that it calls. `options` name the target.
pub(crate) fn compile<'c>(
    context: impl AsContextRef<'c>,
    options: &[&str],
    text: &str,
) -> Result<Module<'c>, Error> {
    let text = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{text}");
    let input = Input { text: text.as_bytes(), ..Input::default() };
    let output =
        FrontEnd::find()?.compile(OPTIONS.split(' ').chain(options.iter().copied()), &input)?;
    Ok(clforge_ir::parse_bitcode(context, &output.stdout)?)
}

/// Compiles OpenCL C for a target's own triple. It may call builtins by name, and gets those of `opencl.bc`.
pub(crate) fn compile_for<'c>(
    context: impl AsContextRef<'c>,
    target: &Target,
    text: &str,
) -> Result<Module<'c>, Error> {
    let own = "-Xclang -fdeclare-opencl-builtins -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt \
        -fvisibility=default -fno-ident";
    let stock = target.stock_options();
    compile(context, &Vec::from_iter(stock.iter().map(String::as_str).chain(own.split(' '))), text)
}

/// Compiles C that needs no C library, with one more `option`. It can include the `headers`, each of which has a name and a text.
pub(crate) fn compile_c<'c>(
    context: &'c Context,
    target: &Target,
    option: Option<&str>,
    text: &str,
    headers: &[(&str, &str)],
) -> Result<Module<'c>, Error> {
    let own = "-x c -O2 -Xclang -disable-llvm-passes -emit-llvm -c -o - -fPIC -ffreestanding -fno-ident \
        -fasynchronous-unwind-tables -fno-strict-aliasing -fno-stack-protector -Werror -Wno-psabi";
    let mut options = target.stock_options();
    options.extend(own.split(' ').chain(option).map(String::from));
    options.push(format!("-I{}", FrontEnd::MEMORY_FOLDER));
    let files = headers.iter().map(|(name, text)| (name.into(), text.as_bytes())).collect();
    let input = Input { text: text.as_bytes(), files, ..Input::default() };
    Ok(clforge_ir::parse_bitcode(context, &FrontEnd::find()?.compile(options, &input)?.stdout)?)
}

/// An overload's arguments, `x0` and so on, with their types if `typed`. `change` stands before each scalar or vector
/// one, as `&` or `*` would.
pub(crate) fn list(overload: &Overload, typed: bool, change: &str) -> Vec<String> {
    let item = |(index, ty): (usize, &Type)| {
        let change = if ty.numeric().is_some() { change } else { "" };
        if typed { format!("{ty} {change}x{index}") } else { format!("{change}x{index}") }
    };
    overload.parameters.iter().enumerate().map(item).collect()
}

/// The head of the function `name`, which takes an overload's scalars and vectors by address, and last the
/// address of such a result. Every ABI passes those in the same way.
pub(crate) fn caller_head(overload: &Overload, name: &str) -> String {
    let mut parameters = list(overload, true, "private *");
    let result = match overload.result {
        Type::Numeric(ty) => {
            parameters.push(format!("private {ty} *result"));
            Type::Void
        }
        other => other,
    };
    format!("{result} {name}({})", parameters.join(", "))
}

/// Defines the function that [`caller_head`] declares. It calls `symbol`.
pub(crate) fn write_caller(text: &mut String, overload: &Overload, name: &str, symbol: &str) {
    let (result, parameters) = (overload.result, list(overload, true, "").join(", "));
    let _ = writeln!(text, "{result} {name}_callee({parameters}) __asm__(\"{symbol}\");");
    let sink = if result.numeric().is_some() { "*result =" } else { "return" };
    let arguments = list(overload, false, "*").join(", ");
    let _ =
        writeln!(text, "{} {{ {sink} {name}_callee({arguments}); }}", caller_head(overload, name));
}
