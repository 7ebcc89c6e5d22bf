//! Fuzzes the `--arg` values of `clforge diff`. Each must give an argument that fits its parameter, or an error that
//! quotes it.
#![no_main]

use std::sync::LazyLock;

use clforge_catalog::ParameterKind;
use clforge_compiler::{Interface, Source};
use clforge_launches::CommandLineLaunch;
use clforge_runtime::Argument;

const PARAMETERS: [&str; 12] = [
    "char",
    "ulong",
    "float3",
    "global uchar *",
    "global long2 *",
    "global half *",
    "global double3 *",
    "local int *",
    "sampler_t",
    "write_only image2d_t",
    "image1d_array_t",
    "image3d_t",
];

static KERNELS: LazyLock<Vec<Interface>> = LazyLock::new(|| {
    let kernel = |(number, ty)| format!("kernel void k{number}({ty} a) {{}}");
    let source =
        Source::new("kernels.cl", String::from_iter(PARAMETERS.iter().enumerate().map(kernel)));
    Interface::all(&source.to_spir(&[]).expect("clang is here").module).expect("they are valid")
});

/// Whether `text` may request a large buffer that is still within the limits, which would only slow the fuzzer down.
fn is_slow(text: &str) -> bool {
    let is_sized = ["out", "zeros", "random"].iter().any(|word| text.contains(word));
    let sizes = text.split(':').nth(1).unwrap_or_default();
    let numbers = sizes
        .split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|digits| digits.parse::<f64>().ok());
    let is_hexadecimal = sizes.to_ascii_lowercase().contains("0x") && sizes.len() > 5;
    is_sized && (is_hexadecimal || (1e4..1e11).contains(&numbers.product::<f64>()))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    for kernel in KERNELS.chunks(1).filter(|_| !is_slow(text)) {
        let launch = CommandLineLaunch {
            arguments: vec![text.into()],
            global: vec![1],
            ..CommandLineLaunch::default()
        };
        match launch
            .launch(kernel)
            .map(|mut launch| (launch.arguments.remove(0), kernel[0].kernel.parameters[0].kind))
        {
            Ok((Argument::Value(bytes), kind)) => {
                assert_eq!(kind, ParameterKind::Value(bytes.len()))
            }
            Ok((Argument::Image { layout, pixels, .. }, _)) => {
                assert_eq!(layout.size(), pixels.len())
            }
            Ok((Argument::Buffer { bytes, .. }, _)) => assert!(!bytes.is_empty()),
            Ok(_) => {}
            Err(message) => assert!(message.contains(text), "{message}"),
        }
    }
});
