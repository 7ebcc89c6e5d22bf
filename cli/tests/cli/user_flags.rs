//! The flags that a user compiles a shipped library with do not change its results.

use std::fmt::Write;

use clforge_catalog::{Catalog, Family, Mangling, Overload, Scalar, Width};

use crate::support::{DIST, Folder, NATIVE, NATIVE_CPU, built, is_deep};

/// The options that make clang link a library as it links libclc. It then applies its own attributes to that bitcode.
fn linking(library: &str) -> String {
    format!("-Xclang -mlink-builtin-bitcode -Xclang '{library}/builtins.bc'")
}

/// The builtins of these types that compute on numbers alone, and promise the same bits everywhere.
fn arithmetic(types: &[(Scalar, Width)]) -> Vec<&'static Overload> {
    let is_wanted = |overload: &&Overload| {
        let result = overload.result.numeric().filter(|ty| ty.scalar.is_float());
        matches!(overload.family, Family::Math | Family::Common | Family::Geometric)
            && overload.name != "mad"
            && overload.is_uniform()
            && overload.parameters.iter().all(|ty| ty.numeric().is_some())
            && result.is_some_and(|ty| types.contains(&(ty.scalar, overload.width())))
    };
    Catalog::get().in_scope().iter().filter(is_wanted).collect()
}

/// Writes `calls.c`, with a function for each overload that takes and gives its values through memory, and
/// `builtins.h`, which lists those. The macro PREFIX starts the name of each function.
fn write_calls(folder: &Folder, overloads: &[&Overload]) {
    let mut calls = String::from(
        "#define JOIN(a, b) a##b\n#define EXPAND(a, b) JOIN(a, b)\n#define NAMED(n) EXPAND(PREFIX, n)\ntypedef _Float16 half;\ntypedef unsigned short ushort;\ntypedef unsigned uint;\ntypedef unsigned long ulong;\n",
    );
    for scalar in ["half", "float", "double", "ushort", "int", "uint", "ulong"] {
        for n in [3, 4] {
            writeln!(calls, "typedef {scalar} {scalar}{n} __attribute__((ext_vector_type({n})));")
                .unwrap();
        }
    }
    let mut list = String::new();
    for (number, overload) in overloads.iter().enumerate() {
        let (result, symbol) =
            (overload.result.numeric().unwrap(), overload.symbol(Mangling::Target));
        let types = Vec::from_iter(overload.parameters.iter().map(ToString::to_string));
        let arguments = Vec::from_iter(
            types.iter().zip(['a', 'b', 'c']).map(|(ty, name)| format!("*({ty} *){name}")),
        );
        writeln!(
            calls,
            "{result} builtin{number}({}) __asm__(\"{symbol}\");
            void NAMED({number})(void *a, void *b, void *c, void *y) {{ *({result} *)y = builtin{number}({}); }}",
            types.join(", "),
            arguments.join(", ")
        )
        .unwrap();
        let (size, lanes) = (result.scalar.size(), result.width.lanes());
        writeln!(list, "CASE({number}, \"{overload}\", {size}, {lanes})").unwrap();
    }
    folder.write("calls.c", calls).write("builtins.h", list);
}

#[test]
fn results_have_the_same_bits_under_any_flags() {
    let folder = Folder::new();
    let overloads = arithmetic(&[
        (Scalar::Half, Width::One),
        (Scalar::Float, Width::One),
        (Scalar::Float, Width::Four),
        (Scalar::Double, Width::One),
    ]);
    write_calls(&folder, &overloads);
    folder.write("main.c", include_str!("user_flags.c")).run("clang-22 -O2 -c main.c").exits(0);
    let library = DIST.join(NATIVE).display().to_string();
    let clang = format!("clang-22 {NATIVE_CPU} -c");
    folder
        .run(&format!(
            "{clang} -O0 -ffp-contract=off {} -DPREFIX=reference calls.c -o reference.o",
            linking(&library)
        ))
        .exits(0);
    let as_libclc = |flags: &str| {
        format!("{clang} {flags} {} -DPREFIX=tested calls.c -o tested.o", linking(&library))
    };
    let as_in_the_readme = format!(
        "{clang} -O2 -emit-llvm -DPREFIX=tested calls.c
        llvm-link-22 --only-needed calls.bc '{library}/builtins.bc' -o linked.bc
        {clang} -O2 -ffast-math linked.bc -o tested.o"
    );
    let as_in_the_guide = format!(
        "{clang} -O3 -ffast-math {} -DPREFIX=tested calls.c -S -emit-llvm -o - |
          sed -E -f '{library}/examples/cpu.sed' >linked.ll
        {clang} -O3 -ffast-math linked.ll -o tested.o",
        linking(&library)
    );
    // Under -ffast-math a back end may give either answer to a comparison with NaN. This build gives the other one.
    let predicates = "(eq|ne|lt|le|gt|ge)";
    let with_nan_compared_wrongly = format!(
        r"llvm-link-22 --only-needed -S calls.bc '{library}/builtins.bc' |
          sed -E 's/fcmp o{predicates}/fcmp u\1/; t; s/fcmp u{predicates}/fcmp o\1/' >linked.ll
        {clang} -O0 linked.ll -o tested.o"
    );
    // A caller that is compiled with -ffast-math promises that its calls take and give finite numbers.
    for (build, argument) in [
        (as_in_the_readme, ""),
        (as_in_the_guide, ""),
        (as_libclc("-O1 -ffast-math -fno-finite-math-only"), ""),
        (as_libclc("-O3 -ffast-math"), "finite"),
        (with_nan_compared_wrongly, "finite"),
    ] {
        let script = format!("{build}\nclang-22 main.o reference.o tested.o && ./a.out {argument}");
        assert_eq!(
            folder.run(&script).exits(0).stdout,
            format!("{} agree\n", overloads.len()),
            "{script}"
        );
    }
}

/// At `-O0` AArch64 has another instruction selector, which loops forever on some operations of three lanes.
#[test]
fn three_lanes_compile_for_aarch64_without_optimisation() {
    let folder = Folder::new();
    write_calls(
        &folder,
        &arithmetic(&[Scalar::Half, Scalar::Float, Scalar::Double].map(|it| (it, Width::Three))),
    );
    folder.link("aarch64", &DIST.join("aarch64"));
    folder
        .run(&format!(
            "timeout 600 clang-22 --target=aarch64-linux-gnu -O0 {} -c calls.c; llvm-nm-22 calls.o",
            linking("aarch64")
        ))
        .exits(0)
        .prints(&["_cl_crossDv3_fS_"]);
}

/// Counts the fused instructions in each target's assembly. Each target needs its whole library, so only a deep run goes
/// beyond the first.
#[test]
fn no_back_end_fuses_more_than_the_library_does() {
    let folder = Folder::new();
    write_calls(&folder, &arithmetic(&[(Scalar::Float, Width::One), (Scalar::Double, Width::One)]));
    let targets = [
        ("aarch64", "--target=aarch64-linux-gnu", r"\bfn?m(add|sub|la|ls)\b"),
        ("riscv64", "--target=riscv64-linux-gnu -march=rv64gcv", r"\bv?fn?m(add|sub|acc|sac)\."),
        ("gfx1030", "--target=amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib", r"\bv_fma"),
        (
            "nvptx64",
            "--target=nvptx64-nvidia-cuda -march=sm_75 -Xclang -target-feature -Xclang +ptx70",
            r"\bfma\.rn",
        ),
    ];
    for (target, options, fused) in targets.into_iter().take(if is_deep() { usize::MAX } else { 1 })
    {
        folder.link(target, &built(target).join(target));
        let count = |contraction: &str| {
            let script = format!(
                "clang-22 {options} -O2 -ffp-contract={contraction} {} -S calls.c && grep -cE '{fused}' calls.s",
                linking(target)
            );
            folder.run(&script).exits(0).stdout
        };
        assert_eq!(count("off"), count("fast"), "on {target}");
    }
    if is_deep() {
        // The last assembly is PTX, in which ptxas may fuse any operation that names no rounding mode.
        folder.run(r"grep -E '\b(add|sub|mul)(\.ftz)?\.f(16|32|64)' calls.s").exits(1);
    }
}
