//! Clang's front end, which runs within the process. It needs no other program, and no folder to write in.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::guard::guarded_with_stack;
use crate::{Clang, Error, Output, ffi};

/// The shim leaves 8 MiB unused, and the rest is twice what the command `clang` has. With more, clang would take minutes
/// over nesting that it now fails on at once, as its time grows with the square of the depth.
const STACK: usize = 24 << 20;

/// Clang's library, and the headers that come with it.
#[derive(Debug)]
pub struct FrontEnd {
    resources: OsString,
    /// Clang's version, as the first line of `clang --version` gives it.
    pub version: String,
}

/// What to compile.
#[derive(Default)]
pub struct Input<'a> {
    /// The source. It is taken to be a file in `folder`.
    pub text: &'a [u8],
    /// Where the source's includes in quotes are looked for first.
    pub folder: PathBuf,
    /// More files, which hide those on disk that have their paths. One with a relative path is also in
    /// [`FrontEnd::MEMORY_FOLDER`]. Of two with one path, the first counts.
    pub files: Vec<(PathBuf, &'a [u8])>,
    /// The OpenCL extensions whose pragma is to be accepted. If there are any, OpenCL C 1.x also gets the builtins
    /// of each extension whose macro is defined.
    pub extensions: &'a [&'a str],
}

impl FrontEnd {
    /// The C++ that drives clang, which is part of the cache key of whatever it helps to build.
    pub const SHIM_SOURCE: &str = concat!(
        include_str!("../cpp/extensions.h"),
        include_str!("../cpp/files.h"),
        include_str!("../cpp/front_end.cpp"),
        include_str!("../cpp/inline_definitions.h"),
        include_str!("../cpp/overloads.h"),
    );

    /// A folder for `-I` that has only the [files in memory](Input::files).
    pub const MEMORY_FOLDER: &str = "/clforge/files/in/memory";

    /// The headers are those of the clang that clforge was built with. If they are gone, or `CLFORGE_CLANG` is set,
    /// it asks clang for them.
    pub fn find() -> Result<&'static Self, Error> {
        static FOUND: OnceLock<FrontEnd> = OnceLock::new();
        if let Some(found) = FOUND.get() {
            return Ok(found);
        }
        let built_with = Path::new(env!("CLFORGE_CLANG_RESOURCES"));
        let is_there = built_with.join("include/opencl-c-base.h").exists();
        let resources = if is_there && env::var_os("CLFORGE_CLANG").is_none() {
            built_with.into()
        } else {
            let answer = Clang::find()?.run(["-print-resource-dir"], b"")?.stdout;
            OsString::from_vec(answer.trim_ascii_end().into())
        };
        Ok(FOUND.get_or_init(|| Self { resources, version: ffi::front_end::version() }))
    }

    /// Gives unoptimised bitcode as [`Output::stdout`]. The options are those of the command `clang`, without the
    /// input. Anything that the source does to clang is [`Error::Failed`].
    pub fn compile(
        &self,
        options: impl IntoIterator<Item: AsRef<OsStr>>,
        input: &Input,
    ) -> Result<Output, Error> {
        let given = Vec::from_iter(options);
        let mut options = vec![&b"-resource-dir"[..], self.resources.as_bytes()];
        options.extend(given.iter().map(|option| option.as_ref().as_bytes()).chain([&b"-"[..]]));
        let main = input.folder.join("<source>");
        let others = input.files.iter().map(|(path, text)| (path, *text));
        let files = [(&main, input.text)].into_iter().chain(others);
        let files = Vec::from_iter(files.map(|(path, text)| [path.as_os_str().as_bytes(), text]));
        let run =
            || ffi::front_end::compile(&options, Self::MEMORY_FOLDER, &files, input.extensions);
        match guarded_with_stack(STACK, run) {
            Ok((Some(bitcode), log)) => Ok(Output { stdout: bitcode, log }),
            Ok((None, log)) => Err(Error::Failed { tool: "clang", log }),
            Err(error @ Error::Crashed(_)) => {
                Err(Error::Failed { tool: "clang", log: format!("error: {error}") })
            }
            Err(error) => Err(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shim has clang's driver choose the options, and runs the code generator without clang's own action.
    #[test]
    fn it_gives_the_bitcode_that_the_command_gives() {
        let text = b"kernel void k(global float *x) { x[0] = sin(x[1]) * x[2] + 1; }";
        for target in ["--target=spir64", "--target=aarch64-linux-gnu"] {
            let options = "-x cl -O2 -Xclang -disable-llvm-passes -emit-llvm -c -o -".split(' ');
            // The command would otherwise choose by the version of a gcc for AArch64, if one is installed.
            let options = options.chain(["--no-default-config", "-mno-outline-atomics", target]);
            let input = Input { text, ..Input::default() };
            let own = FrontEnd::find().unwrap().compile(options.clone(), &input).unwrap();
            let theirs = Clang::find().unwrap().run(options.chain(["-"]), text).unwrap();
            assert!(own.stdout == theirs.stdout, "{target}");
        }
    }
}
