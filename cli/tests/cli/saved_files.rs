//! A file as people really save it gives the result of a clean one.

use crate::support::{CASE, Folder};

#[test]
fn line_endings_marks_and_encodings_change_nothing() {
    let utf16: Vec<_> =
        format!("\u{feff}{CASE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = Folder::new();
    folder
        .write("cases/crlf.cl", CASE.replace('\n', "\r\n"))
        .write("cases/cr.cl", CASE.replace('\n', "\r"))
        .write("cases/mark.cl", format!("\u{feff}{CASE}"))
        .write("cases/utf16.cl", utf16)
        .write("cases/latin1.cl", [b"// caf\xe9\n", CASE.as_bytes()].concat())
        .write("cases/tabs.cl", CASE.replace(": ", ":\t").replace('\n', " \n").trim_end())
        .write(
            "cases/d\u{e9}j\u{e0} vu.cl",
            format!(
                "// \u{3c0} \u{2248} 3\n#include \"beside it.h\"\n{}",
                CASE.replace("*= 2", "*= TWO")
            ),
        )
        .write("cases/beside it.h", "#define TWO 2\r\n");
    folder.run("clforge run cases/*.cl").exits(0).prints(&["7 passed, 0 failed, 0 skipped"]);

    // The tests really ran, and did not merely build.
    let files = folder.run("clforge run --json cases/*.cl").json();
    assert!(
        files["files"]
            .as_array()
            .unwrap()
            .iter()
            .all(|file| file["subtests"][0]["name"] == "doubles")
    );
}

#[test]
fn a_character_in_the_options_and_a_byte_in_a_literal_keep_their_values() {
    let case = b"/*!\n[config]\nkernel_name: k\nbuild_options: -DC='0' -DSUM=\"1 + 2\"
        [test]\narg_out: 0 buffer uchar[3] 48 3 233\n!*/
        kernel void k(global uchar *out) { out[0] = C; out[1] = SUM; out[2] = \"\xe9\"[0]; }";
    Folder::new().write("k.cl", case).run("clforge run k.cl").exits(0).prints(&["1 passed"]);
}

#[test]
fn a_program_test_file_takes_its_program_from_a_file_or_a_section() {
    let (configuration, program) = CASE.strip_prefix("/*!").unwrap().split_once("!*/").unwrap();
    let folder = Folder::new();
    folder
        .write("in/twice.inc", program)
        .write(
            "in/file.program_test",
            configuration.replace("[config]", "[config]\nprogram_source_file: twice.inc"),
        )
        .write(
            "in/binary.program_test",
            configuration.replace("[config]", "[config]\nprogram_binary_file: twice.bc"),
        )
        .write(
            "in/section.program_test",
            format!("\u{feff}{configuration}[program source]\n#define UNUSED\n{program}"),
        );
    folder
        .run("clang-22 --target=spir64 -x cl -O0 -g -c -emit-llvm in/twice.inc -o in/twice.bc")
        .exits(0);
    folder.run("clforge run in/*.program_test").exits(0).prints(&["3 passed, 0 failed, 0 skipped"]);
}
