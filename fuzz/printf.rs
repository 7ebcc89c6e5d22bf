//! Fuzzes the formatting of printf. Any print buffer must give text, and a format with no conversion must give itself.
#![no_main]

use clforge_catalog::abi::PrintBuffer;
use clforge_runtime::printed_bytes;

fn text(records: &[u8]) -> Vec<u8> {
    let header = PrintBuffer { capacity: 0, used: records.len() as u64, lost_calls: 0 };
    printed_bytes(&[bytemuck::bytes_of(&header), records].concat())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    text(bytes);
    // Also use the input as one well-formed call: a format and its arguments, separated by `|`.
    let pieces = Vec::from_iter(bytes.split(|&byte| byte == b'|'));
    let count = (pieces.len() as u32 - 1).to_le_bytes();
    let sized = |piece: &[u8]| [&(piece.len() as u32).to_le_bytes(), piece].concat();
    let printed = text(&Vec::from_iter(
        [&count[..]].into_iter().chain(pieces.iter().copied()).flat_map(sized),
    ));
    if !pieces[0].contains(&b'%') {
        assert_eq!(printed, pieces[0]);
    }
});
