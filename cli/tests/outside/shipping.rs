//! The README's commands, the archives, and the installation. Cargo's own steps are left to `ci/packages`: here the
//! programs of the test run take the place of those that cargo would build.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::support::{CLFORGE, Folder, IS_X86, assert_has_released_fields, is_deep, repository};
use crate::{Skip, needs_x86, trial};

const CMAKE: &str = r#"
    cmake_minimum_required(VERSION 3.19)
    project(wave C)
    find_package(clforge-x86-256 0.1 REQUIRED)
    get_target_property(library clforge::x86-256 spir_bitcode)
    add_custom_command(OUTPUT kernel.o
      COMMAND llvm-link-22 --only-needed --suppress-warnings ${CMAKE_SOURCE_DIR}/wave.bc ${library} -o kernel.bc
      COMMAND clang-22 -O2 -fPIC -Wno-override-module -c kernel.bc -o kernel.o)
    add_executable(wave examples/host.c kernel.o)
    target_link_libraries(wave clforge::x86-256)"#;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("shipping::the_readme_runs", readme),
        trial("shipping::an_archive_serves_a_runtimes_build", archive),
        trial("shipping::one_command_installs_the_driver", install),
    ]
}

pub fn needs(folder: &Folder, programs: &[&str]) -> Result<(), Skip> {
    let missing = programs
        .iter()
        .find(|program| folder.run(&format!("command -v {program}")).status != Some(0));
    missing.map_or(Ok(()), |program| Err(format!("{program} is not installed")))
}

/// A checkout as cargo leaves it, in which `cargo` does nothing.
fn checkout() -> Result<Folder, Skip> {
    let (folder, built) = (Folder::new(), Path::new(CLFORGE).parent().unwrap());
    for name in ["Makefile", "ci", "examples", "device-tests"] {
        folder.link(name, &repository().join(name));
    }
    folder.run("mkdir -p target/release; echo 'echo cargo $* >>cargo.log' >bin/cargo; chmod +x bin/cargo").exits(0);
    for file in ["clforge", "clforge-replay", "deps/libclforge_icd.so", "deps/libclforge_layer.so"]
        .map(|name| built.join(name))
    {
        if !file.exists() {
            return Err(format!(
                "{} is built only when the whole workspace is tested",
                file.display()
            ));
        }
        folder.link(&format!("target/release/{}", file.file_name().unwrap().display()), &file);
    }
    Ok(folder)
}

fn readme() -> Result<(), Skip> {
    let (folder, text) = (checkout()?, fs::read_to_string(repository().join("README.md")).unwrap());
    needs(&folder, &["clinfo"])?;
    let blocks =
        text.split("```").skip(1).step_by(2).map(|block| block.strip_prefix("sh\n").unwrap());
    // Only a deep run has `make` build all its targets and check every family, as the device tests do that too. The README's
    // other commands need these two targets.
    let setting =
        if is_deep() { "" } else { r"export MAKEFLAGS='TARGETS=x86-256\ aarch64 CHECK=common'" };
    let run = |block| folder.run(&format!("{setting}\n{block}")).exits(0).stdout;
    let blocks = blocks.filter(|block| IS_X86 || !block.contains("-march=x86"));
    let printed = String::from_iter(blocks.map(run));
    let expected =
        ["14454 of 14454", "passed, 0 failed", "first to diverge", "Platform #0: clforge"];
    for words in expected.into_iter().chain(IS_X86.then_some("0.125 0.42309")) {
        assert!(printed.contains(words), "expected `{words}` in\n{printed}");
    }
    assert!(
        folder.read("cargo.log").contains("cargo test --workspace")
            && folder.read("wave.ptx").contains(".entry")
    );
    Ok(())
}

fn archive() -> Result<(), Skip> {
    needs_x86()?;
    let folder = checkout()?;
    needs(&folder, &["cmake", "pkg-config"])?;
    folder
        .run("make dist DIST_TARGETS=x86-256; (cd dist; sha256sum --check SHA256SUMS)
            mkdir other 'un packed'; (cd other; umask 077; TZ=Asia/Tokyo clforge build --target x86-256 --out . --archive)
            cmp other/*.tar.gz dist/*.tar.gz
            tar -C 'un packed' --strip-components 1 -xf dist/*.tar.gz; diff -r 'un packed' dist/x86-256; rm -r dist other
            (cd 'un packed'; sha256sum --check SHA256SUMS; grep 'Apache License' LICENSE)
            clforge check --library 'un packed' 'erf(*4)' 'convert_int_sat(float*' --against \"$REPOSITORY/kernel-lib/accuracy\"")
        .exits(0)
        .prints(&["spir.bc: OK", "manifest.json: OK", " 0 failed"]);

    let manifest = folder.run("cat 'un packed/manifest.json'").json();
    let record = folder.run("cat \"$REPOSITORY/kernel-lib/accuracy/sin.json\"").json();
    assert_eq!(
        manifest["accuracy"]["sin"]["float"]["worst_ulp"],
        record["types"]["float"]["worst_ulp"]["error"]
    );
    assert_eq!(
        manifest["accuracy"].as_object().unwrap().len(),
        fs::read_dir(repository().join("kernel-lib/accuracy")).unwrap().count()
    );

    let wave =
        "clang-22 --target=spir64 -cl-std=CL3.0 -O2 -emit-llvm -c examples/wave.cl -o wave.bc";
    let with_cmake =
        "cmake -B build -DCMAKE_PREFIX_PATH=\"$PWD/un packed\"; cmake --build build; build/wave";
    let with_pkg_config = "mv 'un packed' library; export PKG_CONFIG_PATH=$PWD/library
        ask() { pkg-config $1 clforge-x86-256; }
        llvm-link-22 --only-needed --suppress-warnings wave.bc $(ask --variable=spir_bitcode) -o linked.bc
        clang-22 -O2 -march=$(ask --variable=cpu) -Wno-override-module $(ask --cflags) examples/host.c linked.bc -o wave; ./wave";
    for build in [with_cmake, with_pkg_config] {
        folder
            .write("CMakeLists.txt", CMAKE)
            .run(&format!("{wave}; {build}"))
            .exits(0)
            .prints(&["0.125 0.42309"]);
    }
    Ok(())
}

fn install() -> Result<(), Skip> {
    let folder = checkout()?;
    needs(&folder, &["clinfo"])?;
    folder
        .run("make install PREFIX=\"$PWD/my tools\" VENDORS=$PWD/vendors; rm -r target dist
            OCL_ICD_VENDORS=vendors clinfo --list; 'my tools/bin/clforge' targets; ls 'my tools'/share/*/*")
        .exits(0)
        .prints(&["Platform #0: clforge", "x86-256", "_clforge", "clforge.fish"]);
    let launches = folder
        .run("env -u CLFORGE_INTEL -u CLFORGE_POCL clforge bench --launch --driver vendors --json")
        .exits(0)
        .json();
    assert_eq!(launches["rows"][0]["platform"], "clforge");
    assert!(launches["rows"][0]["empty_launch_us"].is_f64());
    assert_has_released_fields(&launches, "bench-launch.json");
    Ok(())
}
