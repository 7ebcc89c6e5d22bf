//! PNG files in and out of `clforge run`, and bugs planted in the image sources.

use std::fs;
use std::io::Cursor;

use clforge_catalog::Target;
use png::{BitDepth, ColorType};

use crate::support::{Folder, Ran, repository};

fn png_of(width: u32, height: u32, color: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(color);
    encoder.set_depth(depth);
    let mut writer = encoder.write_header().unwrap();
    // A file with no data is one whose header promises too much.
    if !data.is_empty() {
        writer.write_image_data(data).unwrap();
    }
    drop(writer);
    file
}

fn picture(folder: &Folder, name: &str) -> (u32, u32, Vec<u8>) {
    let file = Cursor::new(fs::read(folder.path(name)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut data = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut data).unwrap();
    (frame.width, frame.height, data)
}

const MIRROR: &str = "/*!
[config]
kernel_name: mirror
dimensions: 2
global_size: 2 2 0
[test]
arg_in: 0 image uchar4 png in.png image_type 2d image_channel_order sBGRA image_channel_data_type UNORM_INT8
arg_out: 1 image uchar4 any image_type 2d image_width 2 image_height 2 image_row_pitch 12 \\
  image_channel_order sRGBA image_channel_data_type UNORM_INT8
!*/
kernel void mirror(read_only image2d_t from, write_only image2d_t to) {
  int x = get_global_id(0), y = get_global_id(1);
  write_imagef(to, (int2)(1 - x, y), read_imagef(from, (int2)(x, y)));
}";

fn mirror_folder() -> Folder {
    let folder = Folder::new();
    let data = [255, 0, 0, 1, 2, 3, 10, 128, 200, 0, 0, 255];
    folder
        .write("cases/m.cl", MIRROR)
        .write("cases/in.png", png_of(2, 2, ColorType::Rgb, BitDepth::Eight, &data));
    folder
}

#[test]
fn a_picture_goes_through_a_kernel_and_can_be_expected() {
    let folder = mirror_folder();
    let drawn = "out/m.test1.arg1.x86-128.png";
    folder.run("clforge run cases/m.cl --device x86-128 --images out").exits(0).prints(&[drawn]);
    let mirrored = vec![1, 2, 3, 255, 255, 0, 0, 255, 0, 0, 255, 255, 10, 128, 200, 255];
    assert_eq!(picture(&folder, drawn), (2, 2, mirrored));

    folder.write("cases/m.cl", MIRROR.replace("any", &format!("png ../{drawn}")));
    folder.run("clforge run cases/m.cl").exits(0);
    folder.write("cases/m.cl", MIRROR.replace("any", "png in.png"));
    folder.run("clforge run cases/m.cl").exits(1).prints(&["value 0: got 1 [0x01], expected 255"]);
}

#[test]
fn the_path_of_a_picture_may_have_blanks_and_quotation_marks() {
    let folder = mirror_folder();
    let picture = fs::read(folder.path("cases/in.png")).unwrap();
    for (name, written) in [
        ("my  photos/a b.png", "my  photos/a b.png"),
        ("c d.png", "\"c d.png\""),
        ("e f.png", "e\\ f.png"),
        ("it's.png", "it's.png"),
        ("\"g\".png", "\"g\".png"),
    ] {
        folder.write(&format!("cases/{name}"), &picture);
        folder.write("cases/m.cl", MIRROR.replace("in.png", written));
        folder.run("clforge run cases/m.cl --device x86-128").exits(0).prints(&["1 passed"]);
    }
}

#[test]
fn layers_and_levels_lie_below_each_other() {
    let format = "image_type 1d_array image_width 2 image_array_size 2 image_mip_levels 2 \
                  image_channel_order R image_channel_data_type UNSIGNED_INT16";
    let folder = Folder::new();
    let grey = [1, 1, 0, 2, 0, 3, 0, 4, 0, 5, 9, 9, 0, 6, 9, 9];
    folder.write("in.png", png_of(2, 4, ColorType::Grayscale, BitDepth::Sixteen, &grey)).write(
        "k.cl",
        format!(
            "/*!\n[config]\nkernel_name: k\n[test]\narg_in: 0 image ushort png in.png {format}
             arg_out: 0 image ushort 257 2 3 4 5 700 {format}\n!*/
             kernel void k(write_only image1d_array_t image) {{ write_imageui(image, (int2)(0, 1), 1, 700); }}"
        ),
    );
    let report = folder.run("clforge run k.cl --images . --json").exits(0).json();
    let (width, height, data) =
        picture(&folder, report["files"][0]["subtests"][0]["pictures"][0].as_str().unwrap());
    let channel =
        |at: usize| Vec::from_iter(data.chunks(8).map(|p| u16::from_be_bytes([p[at], p[at + 1]])));
    assert_eq!((width, height, channel(0)), (2, 4, vec![257, 2, 3, 4, 5, 0, 700, 0]));
    assert_eq!(
        channel(6).iter().map(|&alpha| alpha / u16::MAX).collect::<Vec<_>>(),
        [1, 1, 1, 1, 1, 0, 1, 0]
    );
}

#[test]
fn a_bad_picture_or_image_is_refused() {
    let folder = mirror_folder();
    let run = "clforge run cases/m.cl";
    folder
        .write("m.cl", MIRROR)
        .run(&format!("{run} m.cl --images out"))
        .refuses(&["would replace"]);
    folder.run(&format!("{run} --images m.cl")).refuses(&["create", "m.cl"]);
    for (from, to, words) in [
        ("in.png", "absent.png", &["m.cl:7", "absent.png"][..]),
        ("2d image_channel", "2d image_width 3 image_channel", &["2 x 2 pixels", "takes 3 x 2"]),
        (
            "2d image_channel",
            "2d_array image_channel",
            &["type image2d_t", "given an image2d_array_t"],
        ),
    ] {
        folder.write("cases/m.cl", MIRROR.replace(from, to)).run(run).refuses(words);
    }
    let good = fs::read(folder.path("cases/in.png")).unwrap();
    folder.write("cases/m.cl", MIRROR);
    for (bytes, word) in [
        (&b"GIF89a and so on"[..], "not a whole PNG file"),
        (&good[..good.len() - 24], "not a whole PNG file"),
        (&png_of(1 << 20, 1 << 20, ColorType::Rgba, BitDepth::Sixteen, &[]), "limit of 2^25"),
    ] {
        folder.write("cases/in.png", bytes).run(run).refuses(&["m.cl:7", "in.png", word]);
    }
}

/// Each planted bug: a source file, a correct text in it, its wrong replacement, a builtin that it breaks, and words of the
/// check's report.
const BUGS: [[&str; 5]; 10] = [
    [
        "order.h",
        " || order == CLK_sRGB ||\n",
        " ||\n",
        "read_imagef(*image2d_t, sampler_t, int2)",
        "sRGB UNORM_INT8",
    ],
    [
        "type.h",
        "{31, 63, 31, 0}",
        "{31, 31, 31, 0}",
        "read_imageh(read_only image1d_buffer_t, int)",
        "565",
    ],
    [
        "type.h",
        "linear >= SRGB",
        "linear > SRGB",
        "write_imagef(write_only image1d_t, int, float4)",
        "not what the writes must leave",
    ],
    [
        "memory.h",
        "at.z * memory.slice_pitch",
        "at.z * memory.row_pitch * image->height",
        "read_imagei(read_only image2d_array_t, int4)",
        "bytes a slice",
    ],
    [
        "pixel.h",
        ">= AS(uint4, extent",
        "> AS(uint4, extent",
        "write_imagei(write_only image3d_t, int4, int4)",
        "breaks the specification",
    ],
    [
        "pixel.h",
        "clamp_index(coord, extent(image, level))",
        "coord",
        "read_imagef(read_only image2d_msaa_t, int2, int)",
        "SIGSEGV",
    ],
    [
        "address.h",
        "index >= size ? index - size : index",
        "index",
        "read_imagef(*image1d_t, sampler_t, float)",
        "Repeat",
    ],
    [
        "sample.h",
        "f.fraction.z)",
        "f.fraction.z * 0.9999f)",
        "read_imagef(*image3d_t, sampler_t, float4)",
        "the promised accuracy",
    ],
    [
        "sample.h",
        "return 0.5f * ((float)e",
        "return 0.501f * ((float)e",
        "read_imagef(read_only image2d_t, *, float2, float2, float2)",
        "levels",
    ],
    [
        "sampled.h",
        "(d.x, sign * d.z)",
        "(d.x, d.z)",
        "clforge_read_cubef(*, sampler_t, float4)",
        "breaks the specification",
    ],
];

/// Checks `builtin` in a library of the image sources alone, with one change.
fn check_changed([file, right, wrong, builtin, _]: [&str; 5]) -> Ran {
    let (folder, root) = (Folder::new(), repository());
    let source = fs::read_to_string(root.join("kernel-lib/cl/image").join(file)).unwrap();
    assert_eq!(source.matches(right).count(), 1, "{right} in {file}");
    let target = Target::named("x86-256").unwrap();
    folder
        .write(&format!("image/{file}"), source.replace(right, wrong))
        .write(
            "unit.cl",
            format!(
                "#include <image/{}.cl>",
                if builtin.contains("clforge") { "extension" } else { "image" }
            ),
        )
        .write("mark.ll", "!clforge.target = !{!0}\n!0 = !{!\"x86-256\"}")
        .link("root", root);
    folder.run(&format!(
        "clang-22 --target={} {} -cl-std=CL3.0 -cl-no-stdinc -Xclang -cl-ext=+all -O2 -Xclang -disable-llvm-passes \
           -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt -fno-strict-aliasing -fPIC -w -DELEMENT=float -DWIDTH=4 \
           -I. -Iroot/kernel-lib/cl -Iroot/catalog/include -emit-llvm -c unit.cl
         llvm-link-22 unit.bc mark.ll -o lib.bc
         clforge check --library lib.bc --inlining off '{builtin}'",
        target.triple,
        target.clang_options.join(" "),
    ))
}

#[test]
fn each_planted_bug_is_caught() {
    for bug in BUGS {
        check_changed(bug).exits(1).prints(&["FAIL", bug[4]]);
    }
    // The unchanged sources pass, so the failures come from the bugs and not from the way that the library is built.
    let [file, right, _, builtin, _] = BUGS[7];
    check_changed([file, right, right, builtin, ""]).exits(0);
}
