//! SPIR and SPIR-V as input.

use crate::support::Folder;

const KERNEL: &str = "
    kernel void k(global float *out, read_only image2d_t image, sampler_t sampler, local float *shared) {
      size_t i = get_local_id(0);
      shared[i] = exp2(read_imagef(image, sampler, (int2)(i, 0)).y);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = max(shared[1 - i], 3.0f) + popcount((uint)i);
    }";

fn case(binary: &str) -> String {
    format!(
        "[config]\nprogram_binary_file: {binary}\nkernel_name: k\nglobal_size: 2 0 0\nlocal_size: 2 0 0\n[test]
        arg_out: 0 buffer float[2] 8 4
        arg_in: 1 image float4 0 1 0 0 0 3 0 0 image_type 2d image_width 2 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
        arg_in: 2 sampler normalized_coords 0 addressing_mode CLAMP filter_mode NEAREST
        arg_in: 3 local float[2]\n"
    )
}

#[test]
fn a_kernel_runs_from_bitcode_text_and_spirv() {
    for (options, binary) in [
        ("--target=spir64 -emit-llvm -c -O2", "k.bc"),
        ("--target=spir64 -emit-llvm -S -O0", "k.ll"),
        ("--target=spirv64 -c -O2", "k.spv"),
    ] {
        let folder = Folder::new();
        folder.write("k.cl", KERNEL).write("k.program_test", case(binary));
        folder
            .run(&format!(
                "clang-22 {options} -cl-std=CL3.0 k.cl -o {binary}
                clforge run k.program_test --device x86-256 --device aarch64"
            ))
            .exits(0)
            .prints(&["2 passed"]);
    }
}

#[test]
fn the_translators_own_names_for_dot_products_link() {
    let folder = Folder::new();
    folder.write(
        "k.cl",
        r#"int mixed(char4, char4) __asm__("_Z21__spirv_SUDotKHR_RintDv4_cS_");
        uint packed(uint, uint, uint, int) __asm__("_Z27__spirv_UDotAccSatKHR_Ruintiiii");
        /*!
        [config]
        kernel_name: k
        [test]
        arg_out: 0 buffer int[2] -510 -1
        !*/
        kernel void k(global int *out) {
          out[0] = mixed((char4)(-2, 0, 0, 0), (char4)(-1));
          out[1] = packed(0xff, 0xff, 0xfffffff0, 0);
        }"#,
    );
    folder.run("clforge run k.cl").exits(0).prints(&["1 passed"]);
}

#[test]
fn damaged_spirv_is_refused() {
    let folder = Folder::new();
    folder.write("k.cl", KERNEL).write("text.spv", KERNEL);
    folder
        .run("clang-22 --target=spirv64 -cl-std=CL3.0 -c k.cl -o k.spv; head -c 402 k.spv >cut.spv")
        .exits(0);
    let compile = |file| folder.run(&format!("clforge compile {file} --target x86-128 -o k.o"));
    compile("text.spv").refuses(&["text.spv", "magic number"]);
    compile("cut.spv").refuses(&["cut.spv"]);
}
