//! What each command prints when all is well, or when a kernel is wrong.

use crate::support::{CASE, EMULATED, Folder, IS_X86};

/// The evidence levels of x86-128 and aarch64 on this machine.
const EVIDENCE: [&str; 2] =
    if IS_X86 { ["hardware", "emulated"] } else { ["emulated", "hardware"] };

#[test]
fn targets_and_devices_list_every_target() {
    let folder = Folder::new();
    for command in ["targets", "devices"] {
        folder
            .run(&format!("clforge {command}"))
            .exits(0)
            .prints(&["x86-128", "x86-256", "x86-512", "aarch64"]);
        assert_eq!(folder.run(&format!("clforge {command} --json")).json()[3]["name"], "aarch64");
    }
    let devices = folder.run("clforge devices --json").json();
    assert_eq!([&devices[0]["evidence"], &devices[3]["evidence"]], EVIDENCE);
}

#[test]
fn check_prints_a_row_for_each_family_and_device() {
    let ran = Folder::new()
        .run("clforge check 'sqrt(float?)' --device x86-128 --device aarch64 --samples 500")
        .exits(0);
    let rows: Vec<_> = ran
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        rows,
        [
            "family device evidence overloads worst ULP specification accuracy bits",
            &format!("math x86-128 {} 4 0.500 pass pass same", EVIDENCE[0]),
            &format!("math aarch64 {} 4 0.500 pass pass same", EVIDENCE[1]),
            "code on x86-128, aarch64: clforge's library",
            "tried 534 inputs on each overload, and 8544 in all, from seed 1",
            "",
            "16 passed, 0 failed, 0 skipped"
        ]
    );
    Folder::new()
        .small_library()
        .run("clforge check --library fabs.bc 'fabs(float)' 'sqrt(float)'")
        .exits(0)
        .prints(&[
            "skipped sqrt(float): the library does not define it",
            "2 passed, 0 failed, 1 skipped",
        ]);
}

#[test]
fn a_report_has_what_is_printed_and_the_seed_fixes_the_inputs() {
    let folder = Folder::new();
    let outcomes = |options: &str| {
        let command = "clforge check 'convert_int_sat(*int)' 'log(float)' --samples 800 --device x86-128 --inlining on";
        let printed =
            folder.run(&format!("{command} {options} --json --report out")).exits(0).json();
        assert_eq!(folder.run("cat out/check.json").json(), printed);
        printed["outcomes"].as_array().unwrap().clone()
    };
    let first = outcomes("");
    assert_eq!((first.len(), &first), (3, &outcomes("--seed 1")));
    // With one width, device and mode there is nothing to compare bits with.
    assert_eq!(first[0]["same_bits"], "not-judged");
    assert!(outcomes("--seed 2").iter().zip(&first).all(|(a, b)| a["digest"] != b["digest"]));
}

#[test]
fn bash_completes_commands_and_targets() {
    let complete = |words: &str| {
        let script = format!(
            "source <(clforge completions bash); COMP_WORDS=(clforge {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _clforge clforge \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo ${{COMPREPLY[@]}}"
        );
        Folder::new().run(&script).exits(0).stdout
    };
    assert_eq!(complete("cov"), "coverage\n");
    assert_eq!(complete("build --target x86"), "x86-128 x86-256 x86-512\n");
}

#[test]
fn exhaustive_takes_every_input() {
    let report = Folder::new()
        .run("clforge check 'convert_float8(half8)' --exhaustive --device x86-128 --json")
        .exits(0)
        .json();
    assert_eq!(report["outcomes"][0]["results"], 65_536);
}

#[test]
fn run_reports_a_wrong_result_with_a_command_that_replays_it() {
    let folder = Folder::new();
    folder.write("it's $wrong.cl", CASE.replace("3 5", "3 6"));
    let words = [
        &format!("FAIL it's $wrong.cl on {EMULATED} (emulated)"),
        "value 1: got 0x1.4p+2 [0x40a00000], expected 0x1.8p+2",
    ];
    let ran = folder.run(&format!("clforge run *.cl --device {EMULATED}")).exits(1).prints(&words);
    folder.run(ran.replay()).exits(1).prints(&words);
}

#[test]
fn run_survives_a_kernel_that_strays_or_never_ends() {
    let folder = Folder::new();
    folder.write("good.cl", CASE);
    for (statement, words) in [
        ("x[32] = 0", "SIGSEGV"),
        ("volatile float a[1 << 25]; a[(int)*x] = 1; *x = a[1]", "stack"),
        ("x[2] = 0", "wrote outside the buffer of argument 0"),
        ("x[-1] = 0", "wrote outside the buffer of argument 0"),
        ("while (*(volatile global float *)x > 0) {}", "no result after 3 s"),
    ] {
        folder.write("bad.cl", CASE.replace("x[get_global_id(0)] *= 2", statement));
        let ran = folder
            .run("clforge run bad.cl good.cl --device x86-128 --device aarch64 --timeout 3")
            .exits(1);
        let stdout = ran.prints(&["2 passed, 2 failed", "--inlining on --timeout 3\n"]).stdout;
        assert_eq!(
            stdout.split("FAIL ").filter(|report| report.contains(words)).count(),
            2,
            "{stdout}"
        );
    }
}

#[test]
fn a_skip_says_why_and_is_no_pass() {
    let folder = Folder::new();
    for (key, reason) in [
        ("require_device_extensions: cl_khr_fp64 cl_vendor_magic", "clforge lacks cl_vendor_magic"),
        ("device_regex: ^Radeon", "does not match `^Radeon`"),
        ("local_size: 8192 0 0", "at most 4096 work-items"),
    ] {
        folder.write("k.cl", CASE.replace("[config]", &format!("[config]\n{key}")));
        folder.run("clforge run k.cl").exits(2).prints(&[reason, "0 passed, 0 failed, 1 skipped"]);
    }
}

#[test]
fn a_case_can_expect_a_failure() {
    let folder = Folder::new();
    let must_not_build = "/*!\n[config]\nexpect_build_fail: true\n!*/\n";
    folder
        .write("k.cl", format!("{must_not_build}kernel void k("))
        .run("clforge run k.cl")
        .exits(0);
    folder
        .write("k.cl", format!("{must_not_build}kernel void k() {{}}"))
        .run("clforge run k.cl")
        .exits(1);
    folder
        .write("k.cl", format!("{must_not_build}int f(); kernel void k() {{ f(); }}"))
        .run("clforge run k.cl")
        .exits(0);
    // The program is valid, so a library that does not suit the device must not count as the expected build failure.
    folder.small_library().write("k.cl", format!("{must_not_build}kernel void k() {{}}"));
    folder.run("clforge run k.cl --library fabs.bc --device aarch64").refuses(&["not aarch64"]);
    folder.write("k.cl", CASE.replace("arg_out: 0 buffer float[2] 3 5", "expect_test_fail: true"));
    folder.run("clforge run k.cl").refuses(&["needs an arg_out"]);
    let must_fail = CASE.replace("[test]", "[test]\nexpect_test_fail: true");
    folder.write("k.cl", must_fail.replace("3 5", "3 6")).run("clforge run k.cl").exits(0);
    folder.write("k.cl", must_fail).run("clforge run k.cl").exits(1);
}

#[test]
fn work_items_at_different_barriers_get_an_error() {
    let wait = "barrier(CLK_LOCAL_MEM_FENCE);";
    let case = CASE.replace("global_size", "local_size: 2 0 0\nglobal_size");
    for (first, second) in [(wait, wait), (wait, ""), ("", wait)] {
        let parted = format!("if (get_local_id(0) == 0) {{ {first} }} else {{ {second} }} x[");
        let folder = Folder::new();
        let ran = folder
            .write("k.cl", case.replace("x[", &parted))
            .run("clforge run k.cl --device x86-128 --device aarch64")
            .exits(1);
        assert_eq!(
            ran.stdout.matches("did not all come to the same barrier").count(),
            2,
            "{}",
            ran.stdout
        );
    }
}

/// Runs `body` as one work-item on three targets, which must print the same text. Gives that text.
fn printed(body: &str) -> String {
    let case = format!(
        "/*!\n[config]\nkernel_name: k\n[test]\narg_in: 0 int 17\n!*/\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(int n) {{ {body} }}"
    );
    let report = Folder::new()
        .write("k.cl", case)
        .run("clforge run --json k.cl --device x86-128 --device aarch64 --device nvptx64")
        .exits(0)
        .json();
    let [first, second, third] =
        [0, 1, 2].map(|index| report["files"][0]["subtests"][index]["printed"].as_str().unwrap());
    assert_eq!([first, first], [second, third]);
    first.into()
}

#[test]
fn printf_takes_vectors_of_every_size() {
    let body = r#"printf("%v2hx|%v3hhu|", (ushort2)(n, n + 1), (uchar3)(n, n + 1, n + 2));
        printf("%v8ld|%.1v4lf\n", (long8)(0, 1, 2, 3, 4, 5, 6, -27) + n, (double4)(0.5, 1.5, 2.5, 3.5) + n);
        printf("%+v2hhd %5.1v3hlf %v2ha", (char2)(-n, n), (float3)(n, -n, NAN), (half2)(0.5h, 3));"#;
    assert_eq!(
        printed(body),
        "11,12|17,18,19|17,18,19,20,21,22,23,-10|17.5,18.5,19.5,20.5\n-17,+17  17.0,-17.0,  nan 0x1p-1,0x1.8p+1"
    );
}

#[test]
fn printf_takes_scalars_and_text() {
    let body = r#"int status = printf("100%% %-6s|%.2s|%3c|%hhd|%#06x|%lu|%e|%s", "left", "cut", 'A' + n, n + 240, n, ~0UL, n / 2.0f, "%d");
        printf(" %d", status);"#;
    assert_eq!(printed(body), "100% left  |cu|  R|1|0x0011|18446744073709551615|8.500000e+00|%d 0");
}

#[test]
fn a_full_print_buffer_says_what_it_lost() {
    // Each call takes 13 bytes of the 2^20.
    let text = printed(r#"for (int i = 0; i < 80669; i++) printf("x");"#);
    assert_eq!(text, "x".repeat(80_659) + "[the print buffer was full, and 10 calls were lost]\n");
}

#[test]
fn report_prints_what_check_wrote() {
    let folder = Folder::new();
    let checked = folder.run("clforge check 'abs(int?)' --device x86-128 --report r").exits(0);
    assert_eq!(folder.run("clforge report r").exits(0).stdout, checked.stdout);
    folder
        .run("sed 's/\"version\":1/\"version\":9/' r/check.json >new.json; clforge report new.json")
        .refuses(&["new.json", "version 9"]);
    folder.run("clforge check abs --export r --device x86-128").refuses(&["is not empty"]);
    folder
        .run("clforge check 'abs(int)' --export b --device nvptx64")
        .exits(0)
        .prints(&["wrote b"]);
    folder.run("clforge report b/bundle.json").refuses(&["its format is clforge-bundle"]);
}

#[test]
fn compile_prints_the_ir_after_a_pass() {
    let folder = Folder::new();
    let compile = "clforge compile k.cl --target x86-256 --print-after";
    let ran = folder.write("k.cl", CASE).run(&format!("{compile} internalize")).exits(0);
    ran.prints(&["define ", "@twice"]);
    folder
        .run(&format!("{compile} nope"))
        .refuses(&["x86-256 has no pass `nope`", "in order: set-triple, "]);
}

#[test]
fn an_edit_of_the_sources_needs_no_new_program() {
    let folder = Folder::new();
    folder.link("cl", &crate::support::repository().join("kernel-lib/cl"));
    let check = "CLFORGE_SOURCES=copy clforge check 'fabs(float)' --device x86-128";
    folder.run(check).refuses(&["copy"]);
    folder.run(&format!("cp -rL cl copy; {check}")).exits(0);
    folder
        .run(&format!("sed -i 's/return fabs(x)/return x/' copy/math/bitwise.cl; {check}"))
        .exits(1);
}
