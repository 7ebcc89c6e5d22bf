//! Input past a stated limit is refused before it takes much memory or time.

use crate::support::{CASE, Folder};

/// Requires clforge to refuse the command while each of its processes is limited to 1.5 GB of memory and 20 s of CPU time.
fn refused(folder: &Folder, command: &str, words: &str) {
    folder.run(&format!("ulimit -d 1500000 -t 20; clforge {command}")).refuses(&[words]);
}

#[test]
fn files() {
    let folder = Folder::new();
    folder
        .write("k.cl", CASE)
        .run("truncate -s 100G big.cl big.bc big.spv big.json big.npy big.png")
        .exits(0);
    let compile = |file| format!("compile {file} --target x86-128 -o k.o");
    let others = [
        "run big.cl",
        "coverage big.bc",
        "check --library big.bc",
        "report big.json",
        "diff k.cl --arg big.npy",
    ];
    for command in
        ["big.cl", "big.bc", "big.spv"].map(compile).into_iter().chain(others.map(String::from))
    {
        refused(&folder, &command, "limit of 256 MiB");
    }
}

#[test]
fn buffers_images_and_ranges() {
    let folder = Folder::new();
    let image = "image uchar4 random image_type 2d image_width 0x400000 image_height 0x400000 \
        image_channel_order RGBA image_channel_data_type UNORM_INT8";
    for (from, to, words) in [
        ("buffer float[2] 3 5", "buffer float[0x10000001] repeat 3", "limit of 1 GiB"),
        ("buffer float[2] 3 5", image, "limit of 1 GiB"),
        (
            "buffer float[2] 3 5",
            &image.replace("width 0x400000", "width 0x400001"),
            "from 1 to 4194304",
        ),
        ("global_size: 2", "global_size: 0x10000000001", "2^40 work-items"),
        ("{ x[", "{ local volatile char a[(1 << 24) + 1]; a[(int)*x] = 1; x[", "16 MiB"),
    ] {
        refused(folder.write("k.cl", CASE.replace(from, to)), "run k.cl", words);
    }
    folder.write("k.cl", "kernel void k(global float *x, write_only image2d_t y) {}");
    for (options, words) in [
        ("--arg random:300000000 --arg out:4x4", "limit of 1 GiB"),
        ("--arg out:4 --arg random:40000x40000", "limit of 1 GiB"),
        ("--arg out:4 --arg out:4x4 --global 2000000000000", "2^40 work-items"),
    ] {
        refused(&folder, &format!("diff k.cl --device x86-128 {options}"), words);
    }
}

#[test]
fn the_buffers_of_one_launch_together() {
    let buffers = String::from_iter(
        (1..40).map(|index| format!("arg_in: {index} buffer char[0x40000000] random\n")),
    );
    let parameters = String::from_iter((1..40).map(|index| format!(", global char *p{index}")));
    let case = CASE
        .replace("!*/", &(buffers + "!*/"))
        .replace("float *x", &format!("float *x{parameters}"));
    refused(Folder::new().write("k.cl", case), "run k.cl", "limit of 4 GiB");
}

#[test]
fn a_source_that_never_ends() {
    let folder = Folder::new();
    folder.write("k.cl", "#include \"k.cl\"");
    refused(&folder, "compile k.cl --target x86-128 -o k.o", "nested too deeply");
    folder.write("k.cl", "#include \"/dev/zero\"\n");
    refused(&folder, "compile k.cl --target x86-128 -o k.o", "k.cl");
}
