//! A scratch folder to run commands in.

use std::fs::File;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, mem};

use clforge_toolchain::Tool;
use serde_json::Value;
use tempfile::TempDir;

pub const CLFORGE: &str = env!("CARGO_BIN_EXE_clforge");

pub const IS_X86: bool = cfg!(target_arch = "x86_64");
/// A target that this machine runs natively, and so can link into a program.
pub const NATIVE: &str = if IS_X86 { "x86-256" } else { "aarch64" };
/// A target that this machine runs under qemu.
pub const EMULATED: &str = if IS_X86 { "aarch64" } else { "x86-256" };
/// Clang's option for the CPU of [`NATIVE`].
pub const NATIVE_CPU: &str = if IS_X86 { "-march=x86-64-v3" } else { "-march=armv8-a" };

/// A folder with what `clforge build` writes for x86-256 and aarch64.
pub static DIST: LazyLock<PathBuf> = LazyLock::new(|| {
    built("x86-256");
    built("aarch64")
});

/// The folder into which `clforge build --archive` has written a target, or a C library such as `math-x86_64`. All targets
/// have the same folder. The test programs that one run of cargo starts share each build.
pub fn built(name: &str) -> PathBuf {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (option, out) = match name.strip_prefix("math-") {
        Some(architecture) => (format!("--math {architecture}"), scratch.join(name)),
        None => (format!("--target {name}"), scratch.join("dist")),
    };
    let lock = File::create(scratch.join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();
    let stamp = scratch.join(format!("{name}.built-by"));
    let run = format!("{} {:?}", parent_id(), fs::metadata(CLFORGE).unwrap().modified().unwrap());
    if !fs::read_to_string(&stamp).is_ok_and(|last| last == run) {
        let build = format!("clforge build {option} --archive --out '{}'", out.display());
        Folder::new().run(&build).exits(0);
        fs::write(stamp, run).unwrap();
    }
    out
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Whether the tests that usually take a sample are to run everything, as in the nightly run.
pub fn is_deep() -> bool {
    env::var_os("CLFORGE_DEEP").is_some_and(|value| value == "1")
}

/// The folder of the files that the first release wrote.
pub fn version_1() -> PathBuf {
    repository().join("cli/tests/version-1")
}

/// The JSON document that the first release wrote under this name.
pub fn released(name: &str) -> Value {
    serde_json::from_slice(&fs::read(version_1().join(name)).unwrap()).unwrap()
}

/// Requires `document` to have the format of the released one of this name, and all its fields with the same JSON types.
#[track_caller]
pub fn assert_has_released_fields(document: &Value, name: &str) {
    fn lost(new: &Value, old: &Value, path: &str) -> Option<String> {
        match (new, old) {
            (Value::Object(new), Value::Object(old)) => old.iter().find_map(|(key, old)| {
                let path = format!("{path}.{key}");
                new.get(key).map_or(Some(path.clone()), |new| lost(new, old, &path))
            }),
            (Value::Array(new), Value::Array(old)) => {
                new.iter().zip(old).find_map(|(new, old)| lost(new, old, &format!("{path}[]")))
            }
            // An optional value, such as the time of a peer that is not installed.
            (Value::Null, _) | (_, Value::Null) => None,
            _ => (mem::discriminant(new) != mem::discriminant(old)).then(|| path.into()),
        }
    }
    let old = released(name);
    assert_eq!([&document["format"], &document["version"]], [&old["format"], &old["version"]]);
    assert_eq!(lost(document, &old, ""), None, "a field of {name} is gone or has another type");
}

pub struct Folder(TempDir);

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// A new folder, whose `bin/` holds clforge, and LLVM's programs under Debian's names however they were installed.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.path("bin")).unwrap();
        folder.link("bin/clforge", Path::new(CLFORGE));
        for name in ["clang", "llvm-link", "llvm-nm"] {
            folder.link(
                &format!("bin/{name}-22"),
                &Tool::llvm(name, "CLFORGE_NO_SUCH_VARIABLE").unwrap().path,
            );
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn link(&self, name: &str, to: &Path) {
        std::os::unix::fs::symlink(to, self.path(name)).unwrap();
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// Makes `fabs.bc`, a library for x86-128 that defines `fabs(float)` alone.
    pub fn small_library(&self) -> &Self {
        let source =
            "__attribute__((overloadable)) float _cl_fabs(float x) { return __builtin_fabsf(x); }";
        self.write("fabs.cl", source)
            .run("clang-22 --target=x86_64-linux-gnu -O1 -emit-llvm -c fabs.cl")
            .exits(0);
        self
    }

    /// Makes `lib.bc`, a library for x86-128, from `source`, in which `BUILTIN` makes a function overloadable.
    pub fn builtins(&self, source: &str) -> &Self {
        self.write("lib.cl", format!("#define BUILTIN __attribute__((overloadable))\n{source}"))
            .run("clang-22 --target=x86_64-linux-gnu -cl-no-stdinc -include opencl-c-base.h -O2 -w -emit-llvm -c lib.cl")
            .exits(0);
        self
    }

    /// Makes `small.bc` from `examples/small_library.cl`, with the text `from` replaced by `to`.
    pub fn example_library(&self, from: &str, to: &str) -> &Self {
        let source = fs::read_to_string(repository().join("examples/small_library.cl")).unwrap();
        assert!(source.contains(from));
        self.write("small.cl", source.replace(from, to))
            .run("clang-22 --target=x86_64-linux-gnu -O2 -emit-llvm -c small.cl")
            .exits(0);
        self
    }

    /// Makes `program` from `recorded.c`, and the header of its kernel.
    pub fn recorded_program(&self) -> &Self {
        let paths = option_env!("CLFORGE_PREFIX")
            .map(|prefix| format!("-I{prefix}/include -Wl,-L{prefix}/lib,-rpath,{prefix}/lib"));
        let source = "\"$REPOSITORY\"/cli/tests/cli/recorded.c";
        self.write("include/pair.h", "typedef struct { int a, b; } Pair;\n")
            .run(&format!(
                "clang-22 {source} -o program -l:libOpenCL.so.1 {}",
                paths.unwrap_or_default()
            ))
            .exits(0);
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs shell commands, up to the first that fails. `$REPOSITORY` names the checkout. The system's own OpenCL
    /// drivers are out of sight, as the loader finds none in `bin/`.
    pub fn run(&self, script: &str) -> Ran {
        let path = format!("{}:{}", self.path("bin").display(), env::var("PATH").unwrap());
        let output = Command::new("bash")
            .args(["-ec", script])
            .current_dir(&self.0)
            .env("PATH", path)
            .env("OCL_ICD_VENDORS", self.path("bin"))
            .env("CLFORGE_LIBRARIES", Path::new(CLFORGE).with_file_name("deps"))
            .env("REPOSITORY", repository())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{script}\n{stderr}");
        Ran { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, texts: &[&str]) -> Self {
        assert!(
            texts.iter().all(|text| self.stdout.contains(text)),
            "expected {texts:?} in\n{}",
            self.stdout
        );
        self
    }

    /// Requires exit status 2, which blames the input or the set-up, and a message that has all these texts.
    #[track_caller]
    pub fn refuses(self, texts: &[&str]) {
        assert!(
            texts.iter().all(|text| self.stderr.contains(text)),
            "expected {texts:?} in\n{}",
            self.stderr
        );
        self.exits(2);
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// The first replay command in the output.
    pub fn replay(&self) -> &str {
        self.stdout
            .lines()
            .find_map(|line| line.trim().strip_prefix("replay:"))
            .expect("no replay command")
            .trim()
    }
}

/// A case file that passes: it doubles 1.5 and 2.5.
pub const CASE: &str = "/*!
[config]
kernel_name: twice
global_size: 2 0 0

[test]
name: doubles
arg_in: 0 buffer float[2] 1.5 \\
  2.5
arg_out: 0 buffer float[2] 3 5
!*/
kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }
";
