//! The arguments on the command line reach the kernel as they are given.

use crate::support::{Folder, Ran};

/// The kernel leaves element N of its output unwritten if claim N is false, so a diff passes only if all claims hold.
fn holds(folder: &Folder, parameters: &str, claims: &[&str], arguments: &str) -> Ran {
    let body: String = claims
        .iter()
        .enumerate()
        .map(|(n, claim)| format!("if ({claim}) out[{n}] = 1;\n"))
        .collect();
    folder.write("k.cl", format!("kernel void k(global int *out, {parameters}) {{\n{body}}}"));
    folder.run(&format!(
        "clforge diff k.cl --device x86-128 --device x86-256 --arg out:{} {arguments}",
        claims.len()
    ))
}

fn npy(description: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{description}', 'fortran_order': {order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:<117}\n").as_bytes(), data].concat()
}

#[test]
fn numbers_random_buffers_sizes_and_build_options() {
    let parameters = "float2 v, char n, global const short *s, global const double *r, local int *t, global int *none";
    let claims = [
        "v.x == -1.5f && v.y == 0x1p-149f",
        "n == -3",
        "s[0] == 7 && s[2] == -9",
        "r[0] >= -4 && r[99] <= -2 && r[0] != r[99]",
        "(t[get_local_id(0)] = 1) && none == 0",
        "get_global_size(1) == 6 && get_local_size(1) == 3",
        "SEVEN == 7",
    ];
    let arguments = "--arg -1.5,0x1p-149 --arg -3 --arg 7,8,-9 --arg random:100:-4:-2 --arg local:4 --arg null \
        --global 1,6 --local 1,3 -- -DSEVEN=";
    let folder = Folder::new();
    holds(&folder, parameters, &claims, &format!("{arguments}7")).exits(0);
    holds(&folder, parameters, &claims, &format!("{arguments}8"))
        .exits(1)
        .prints(&["first element 6"]);
}

#[test]
fn npy_files_in_either_byte_order() {
    let (folder, values) = (Folder::new(), [1.5_f32, -2.0, 3.0, 4.0]);
    folder
        .write(
            "little.npy",
            npy("<f4", "False", "(2, 2)", values.map(f32::to_le_bytes).as_flattened()),
        )
        .write(
            "big one.NPY",
            npy(">f4", "False", "(4,)", values.map(f32::to_be_bytes).as_flattened()),
        )
        .write("doubles.npy", npy("<f8", "False", "(1,)", &[0; 8]))
        .write("short.npy", npy("<f4", "False", "(4,)", &[0; 7]))
        .write("huge.npy", npy("<f4", "False", "(1000000000000,)", &[]))
        .write("text.npy", "1 2 3");
    let claim = ["all(x[0] == (float2)(1.5f, -2)) && x[1].y == 4"];
    let run =
        |file: &str| holds(&folder, "global const float2 *x", &claim, &format!("--arg '{file}'"));
    run("little.npy").exits(0);
    run("big one.NPY").exits(0);
    run("doubles.npy").refuses(&["doubles.npy", "f8"]);
    for file in ["short.npy", "huge.npy", "text.npy", "absent.npy"] {
        run(file).refuses(&["argument 1 (x)", file]);
    }
}

#[test]
fn a_png_file_and_a_sampler() {
    let (folder, mut file) = (Folder::new(), Vec::new());
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[255, 0, 0, 0, 0, 255]).unwrap();
    let claims = [
        "get_image_width(image) == 2",
        "all(read_imagef(image, s, (float2)(1.75f, 0)) == (float4)(0, 0, 1, 1))",
    ];
    let arguments = "--arg two.png --arg sampler:normalized,repeat,nearest";
    holds(
        folder.write("two.png", file),
        "read_only image2d_t image, sampler_t s",
        &claims,
        arguments,
    )
    .exits(0);
}

#[test]
fn wrong_arguments_are_refused_by_name() {
    let folder = Folder::new();
    for (parameters, arguments, words) in [
        ("int n", "", &["int n", "2 parameters, and has 1"][..]),
        ("uchar n", "--arg 256", &["argument 1 (n)", "beyond the range of uchar"]),
        ("float4 v", "--arg 1,2", &["16 bytes"]),
        ("global float *x", "--arg random:9999999999", &["limit of 1 GiB"]),
        ("global float *x", "--arg random:4:2:1", &["the lower must come first"]),
        ("local float *x", "--arg 1", &["`local:N`"]),
        ("sampler_t s", "--arg sampler:repeat", &["must be normalized"]),
        ("read_only image2d_t x", "--arg random:4", &["2 sizes"]),
        ("int n", "--arg 1 --kernel other", &["no kernel `other`"]),
        ("int n", "--arg 1 --global 4,4 --local 2", &["--local as many"]),
        ("int n", "--arg 1 --global 0", &["global size"]),
        ("int n", "--arg 1 --abs nan", &["finite"]),
    ] {
        holds(&folder, parameters, &["1"], arguments).refuses(words);
    }
}
