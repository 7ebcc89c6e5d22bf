//! Fuzzes the reader of case files. Each file must give its tests, or an error that names one of its lines.
#![no_main]

use std::path::Path;

use clforge_case::test_names;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A case can name files to read, and some files under these folders never end.
    if text.contains("/dev") || text.contains("/proc") {
        return;
    }
    for name in ["case.cl", "case.program_test"] {
        if let Err(error) = test_names(Path::new(name), text) {
            let message = error.to_string();
            let line: usize =
                message.split(':').nth(1).and_then(|line| line.parse().ok()).expect(&message);
            assert!((1..=text.split(['\n', '\r']).count()).contains(&line), "{message}");
        }
    }
});
