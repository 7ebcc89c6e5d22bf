//! Damaged bitcode and SPIR-V give a result or a clean error.

use std::fs;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::support::{Folder, is_deep};

const KERNEL: &str = "
    kernel void k(global float *out, constant int4 *table, int n) {
      float sum = 0;
      for (int i = 0; i < n; i++) sum += fabs(out[i]) * table[i].y;
      out[get_global_id(0)] = sum;
    }";

/// Each intact file, and the command that gets a damaged copy of it.
const USES: [(&str, &str); 5] = [
    ("k.bc", "compile FILE --target x86-128 -o FILE.o"),
    ("k.spv", "compile FILE --target x86-128 -o FILE.o"),
    ("small.bc", "compile k.cl --library FILE --target x86-128 -o FILE.o"),
    ("k.spv", "compile FILE --target nvptx64 -o FILE.o"),
    ("small.bc", "coverage FILE"),
];

fn damaged(mut bytes: Vec<u8>, seed: u64) -> Vec<u8> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let at = random.random_range(4..bytes.len() - 8);
    match random.random_range(0..8) {
        0 => bytes.truncate(at),
        1 => _ = bytes.drain(at / 4 * 4..at / 4 * 4 + 4),
        2 => bytes[at..at + 4].fill(0xff),
        3 => random.fill(&mut bytes[at..at + 8]),
        _ => bytes[at] ^= 1 << random.random_range(0..8),
    }
    bytes
}

#[test]
fn each_gives_a_result_or_an_error() {
    let folder = Folder::new();
    folder.example_library("", "").write("k.cl", KERNEL);
    folder.run("clang-22 --target=spir64 -O2 -emit-llvm -c k.cl; clang-22 --target=spirv64 -O2 -c k.cl -o k.spv").exits(0);
    let run = |file: &str, command: &str| {
        folder.run(&format!("timeout 120 clforge {}", command.replace("FILE", file)))
    };
    USES.iter().for_each(|(file, command)| _ = run(file, command).exits(0));

    let count = if is_deep() { 1000 } else { 100 };
    let is_refused = |seed: &u64| {
        let (sound, command) = USES[*seed as usize % USES.len()];
        let file = format!("{seed}-{sound}");
        folder.write(&file, damaged(fs::read(folder.path(sound)).unwrap(), *seed));
        let ran = run(&file, command);
        let is_clean = ran.status == Some(2)
            && ran.stderr.starts_with("error: ")
            && !folder.path(&format!("{file}.o")).exists();
        assert!(
            ran.status == Some(0) || is_clean,
            "{command} of {file} gave {:?}: {}",
            ran.status,
            ran.stderr
        );
        is_clean
    };
    let refused = (0..count).into_par_iter().filter(is_refused).count() as u64;
    println!("{refused} of {count} were refused");
    assert!((count / 4..count).contains(&refused));
}
