//! Compiles the C++ that runs clang's front end, and links it with clang's and LLVM's libraries.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=cpp");
    #[cfg(feature = "front-end")]
    front_end::build()?;
    Ok(())
}

#[cfg(feature = "front-end")]
mod front_end {
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, error::Error};

    const VERSION: &str = "22.1";
    /// llvm-sys reads it too, so both take the same LLVM.
    const PREFIX: &str = "LLVM_SYS_221_PREFIX";

    /// Clang's libraries, each before those that it uses. They are linked statically, and not as `libclang-cpp.so`: older ones of
    /// that name have no symbol versions, so in a process with two of them each would call into the other. PoCL and Mesa
    /// bring one. LLVM's own library has symbol versions.
    const CLANG_LIBRARIES: &str = "CodeGen Driver Frontend Parse Serialization Sema APINotes AnalysisLifetimeSafety \
        Analysis ASTMatchers Edit AST Options Lex Basic Support";

    fn ask(program: &Path, arguments: &[&str]) -> Result<String, String> {
        let output = Command::new(program).args(arguments).output().ok();
        let output = output.filter(|output| output.status.success()).ok_or_else(|| {
            format!("`{} {}` fails: run ci/setup", program.display(), arguments.join(" "))
        })?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().into())
    }

    fn llvm_config() -> Result<PathBuf, String> {
        let folder = env::var_os(PREFIX).map(|prefix| Path::new(&prefix).join("bin"));
        let candidates = ["llvm-config-22", "llvm-config-22.1", "llvm-config22", "llvm-config"]
            .map(|name| folder.clone().unwrap_or_default().join(name));
        let suits =
            |path: &PathBuf| ask(path, &["--version"]).is_ok_and(|v| v.starts_with(VERSION));
        candidates.into_iter().find(suits).ok_or_else(|| {
            format!("there is no llvm-config of LLVM {VERSION}: run ci/setup, or set {PREFIX}")
        })
    }

    pub fn build() -> Result<(), Box<dyn Error>> {
        println!("cargo::rerun-if-env-changed={PREFIX}");
        let config = llvm_config()?;
        let mut build = cc::Build::new();
        build.cpp(true).file("cpp/front_end.cpp").opt_level(1).warnings(false);
        for flag in ask(&config, &["--cxxflags"])?.split_whitespace() {
            build.flag(flag);
        }
        // Probing would touch each page of the gap that the shim leaves in its stack.
        build.flags(["-fno-rtti", "-fno-stack-clash-protection", "-fvisibility-inlines-hidden"]);
        build.try_compile("clforge_front_end")?;

        println!("cargo::rustc-link-search=native={}", ask(&config, &["--libdir"])?);
        for library in CLANG_LIBRARIES.split_whitespace() {
            println!("cargo::rustc-link-lib=static:-bundle=clang{library}");
        }
        for library in ask(&config, &["--link-shared", "--libs"])?.split_whitespace() {
            println!("cargo::rustc-link-lib=dylib={}", library.trim_start_matches("-l"));
        }
        let clang = Path::new(&ask(&config, &["--bindir"])?).join("clang");
        let resources = ask(&clang, &["-print-resource-dir"])?;
        println!("cargo::rustc-env=CLFORGE_CLANG_RESOURCES={resources}");
        Ok(())
    }
}
