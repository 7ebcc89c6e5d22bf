//! A call of each overload, written in OpenCL C, leads to a symbol that the library defines.
//!
//! The catalog follows clang's `opencl-c.h`. A kernel is compiled with the table of builtins inside clang
//! instead, which is quicker and not quite the same.

use std::collections::BTreeSet;
use std::fs;

use clforge_catalog::image::Access;
use clforge_catalog::{Catalog, Overload, Space, Target, Type};
use clforge_compiler::Source;
use clforge_ir::{all_instructions, is_defined, name};

use crate::support::{DIST, Folder, built, is_deep};

/// For each overload, a function that takes its parameters and passes them on.
fn callers(is_wanted: impl Fn(&Overload) -> bool) -> String {
    let caller = |(number, overload): (usize, &Overload)| {
        let parameters = overload.parameters.iter().enumerate();
        let (declared, passed): (Vec<_>, Vec<_>) =
            parameters.map(|(index, ty)| (format!("{ty} a{index}"), format!("a{index}"))).unzip();
        format!(
            "void f{number}({}) {{ {}({}); }}\n",
            declared.join(", "),
            overload.name,
            passed.join(", ")
        )
    };
    let overloads = Catalog::get().in_scope().iter().filter(|overload| is_wanted(overload));
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma clang diagnostic ignored \"-Wunused-value\"\n".to_owned()
        + &String::from_iter(overloads.enumerate().map(caller))
}

fn has_read_write_image(overload: &Overload) -> bool {
    matches!(overload.parameters.first(), Some(Type::Image(_, Access::ReadWrite)))
}

/// The specification has mip levels for `read_only` and `write_only` images. `opencl-c.h` adds `read_write` ones.
fn is_only_in_the_header(overload: &Overload) -> bool {
    let has_level = overload.parameters.len() > 3 && overload.name.contains("_image");
    has_read_write_image(overload) && has_level
}

/// OpenCL C 1.2 has no generic pointers or `read_write` images, and lacks some functions.
fn is_in_version_1(overload: &Overload) -> bool {
    let is_later = [
        "ctz",
        "work_group_",
        "get_enqueued_local_size",
        "get_global_linear_id",
        "get_local_linear_id",
    ]
    .iter()
    .any(|start| overload.name.starts_with(start));
    let is_generic =
        |ty: &Type| matches!(ty, Type::Pointer(pointer) if pointer.space == Space::Generic);
    !overload.parameters.iter().any(is_generic) && !has_read_write_image(overload) && !is_later
}

/// Requires the library to define every function that `calls.bc` leaves undefined, and gives their number.
#[track_caller]
fn count_linked(folder: &Folder) -> usize {
    let symbols = |arguments: String| {
        let listed = folder.run(&format!("llvm-nm-22 --just-symbol-name {arguments}")).exits(0);
        BTreeSet::from_iter(listed.stdout.lines().map(String::from))
    };
    let called = symbols("--undefined-only calls.bc".into());
    let defined = symbols(format!("--defined-only '{}/x86-256/spir.bc'", DIST.display()));
    assert_eq!(Vec::from_iter(called.difference(&defined)), [""; 0]);
    called.len()
}

#[test]
fn every_overload_links_with_the_drivers_options() {
    let in_the_table = callers(|overload| !is_only_in_the_header(overload));
    for (options, text, least) in [
        (None, callers(is_in_version_1), 12_000),
        (Some("-cl-std=CL2.0"), in_the_table.clone(), 12_000),
        (Some("-cl-std=CL3.0"), in_the_table, 12_000),
        (
            Some("-cl-std=CL3.0"),
            "#include <opencl-c.h>\n".to_owned() + &callers(is_only_in_the_header),
            51,
        ),
    ] {
        let spir =
            Source::new("calls.cl", text).to_spir(&Vec::from_iter(options.map(String::from)));
        let spir = spir.unwrap_or_else(|error| panic!("with {options:?}: {error}"));
        let folder = Folder::new();
        folder.write("calls.bc", spir.module.to_bitcode().unwrap());
        assert!(count_linked(&folder) >= least, "with {options:?}");
    }
}

#[test]
fn every_overload_links_with_stock_clang() {
    let folder = Folder::new();
    folder.write("calls.cl", callers(|overload| !is_only_in_the_header(overload)));
    let header = DIST.join("x86-256/clforge_extensions.h");
    let command = "clang-22 --target=spir64 -cl-std=CL3.0 -O0 -emit-llvm -c calls.cl";
    folder.run(&format!("{command} -include '{}'", header.display())).exits(0);
    assert!(count_linked(&folder) >= 12_000);
}

/// Clang gives each triple its own names, address spaces and ways to pass a vector.
#[test]
fn every_overload_links_with_opencl_bc_for_the_targets_own_triple() {
    let folder = Folder::new();
    let macros = "clang-22 --target=spir64 -cl-std=CL3.0 -E -dM -x cl /dev/null | grep -E 'define (cl_amd|cl_khr|cl_ext|__opencl_c)_'";
    folder.run(&format!("{macros} >features.h")).exits(0);
    let is_sampled =
        |target: &Target| ["x86-256", "aarch64", "nvptx64", "gfx1100"].contains(&target.name);
    let has_file = |target: &&Target| {
        target.capabilities.stock_clang.is_some() && (is_deep() || is_sampled(target))
    };
    for target in Target::all().iter().filter(has_file) {
        let options = target.stock_options().join(" ");
        folder.write(
            "calls.cl",
            callers(|it| !is_only_in_the_header(it) && target.lacks(it).is_none()),
        );
        folder.link(target.name, &built(target.name).join(target.name));
        folder
            .run(&format!(
                "clang-22 {options} -cl-std=CL3.0 -Xclang -cl-ext=+all -include features.h -include {target}/clforge_extensions.h -w -Xclang -disable-llvm-passes -emit-llvm -c calls.cl \
                  -Xclang -mlink-builtin-bitcode -Xclang {target}/opencl.bc"
            ))
            .exits(0);
        let context = clforge_ir::context();
        let module =
            clforge_ir::parse_bitcode(&context, &fs::read(folder.path("calls.bc")).unwrap())
                .unwrap();
        let (defined, declared): (Vec<_>, Vec<_>) =
            module.get_functions().partition(|&it| is_defined(it));
        let is_expected = |symbol: &String| {
            symbol.starts_with("llvm.") || (!target.is_gpu() && symbol.starts_with("__clforge_"))
        };
        assert_eq!(
            Vec::from_iter(declared.into_iter().map(name).filter(|it| !is_expected(it))),
            [""; 0],
            "{target}"
        );
        assert!(
            defined.into_iter().filter(|&it| name(it).starts_with("_Z")).count() >= 12_000,
            "{target}"
        );
        let mistyped = all_instructions(&module).into_iter().filter(|call| call.is_mistyped_call());
        assert_eq!(Vec::from_iter(mistyped.filter_map(|call| call.callee())), [""; 0], "{target}");
    }
}
