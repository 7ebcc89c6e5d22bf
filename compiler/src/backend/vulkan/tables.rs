//! Constant tables, and the code that stands for a large one.
//!
//! A shader's only constant array is a private variable, and some drivers copy that into each invocation. lavapipe's
//! time to compile the copy grows with the square of its size, and NVIDIA's driver refuses a large one. So a load from
//! a large table picks its word from constants in the code:
//!
//! ```llvm
//! %word = load i32, ptr addrspace(10) %p   ; becomes, for a column of 10, 11, 12 and 13
//! %low = select i1 %bit0, i32 11, i32 10
//! %high = select i1 %bit0, i32 13, i32 12
//! %word = select i1 %bit1, i32 %high, i32 %low
//! ```

use std::fmt::Write;

use super::columns::Column;

/// The most words in a table that is always an array.
const MAX_SMALL_WORDS: usize = 256;
/// The most selects that the loads from one table may become.
const MAX_SELECTS: usize = 1 << 17;
/// The low bits of a row's number pick a word by selects. The others pick a block of those selects by a branch, so that
/// an invocation runs only one block.
const SELECTED_BITS: u32 = 6;

/// A constant of the program.
#[derive(Clone)]
pub(super) struct Table {
    pub(super) words: Vec<u32>,
    /// The selects that all its loads would become. A driver inlines each load, so none are shared.
    selects: usize,
}

impl Table {
    pub(super) fn new(words: Vec<u32>) -> Self {
        Self { words, selects: 0 }
    }

    pub(super) fn is_large(&self) -> bool {
        self.words.len() > MAX_SMALL_WORDS
    }

    /// Counts one load from a column.
    pub(super) fn count_load(&mut self, column: Column) {
        self.selects += column.of(&self.words).count();
    }

    /// Whether the table becomes selects. One with many loads stays an array, as the code would cost a driver more
    /// than the copy.
    pub(super) fn is_code(&self) -> bool {
        self.is_large() && self.selects <= MAX_SELECTS.min(self.words.len().pow(2) / 8)
    }

    /// The body of a function that returns the word at `%index`, which must be in the column.
    pub(super) fn select(&self, column: Column) -> String {
        let mut text = format!(
            "start:
             %row = udiv i32 %index, {}
             %block = lshr i32 %row, {SELECTED_BITS}\n",
            column.step
        );
        for bit in 0..SELECTED_BITS {
            let _ = writeln!(
                text,
                "%masked{bit} = and i32 %row, {}
                 %bit{bit} = icmp ne i32 %masked{bit}, 0",
                1 << bit
            );
        }
        let (mut word, mut label) = ("0".to_owned(), "start".to_owned());
        let words = Vec::from_iter(column.of(&self.words));
        for (block, words) in words.chunks(1 << SELECTED_BITS).enumerate() {
            let (selects, picked) = select_tree(block, words);
            let _ = writeln!(
                text,
                "%is{block} = icmp eq i32 %block, {block}
                 br i1 %is{block}, label %in{block}, label %after{block}
                 in{block}:
                 {selects}br label %after{block}
                 after{block}:
                 %word{block} = phi i32 [{picked}, %in{block}], [{word}, %{label}]"
            );
            (word, label) = (format!("%word{block}"), format!("after{block}"));
        }
        text + &format!("ret i32 {word}")
    }
}

/// Returns the selects that pick one of a block's words, and their result. Each bit halves the candidates.
fn select_tree(block: usize, words: &[u32]) -> (String, String) {
    let (mut text, mut candidates) =
        (String::new(), Vec::from_iter(words.iter().map(u32::to_string)));
    for bit in 0..SELECTED_BITS {
        let pick = |(number, pair): (usize, &[String])| match pair {
            [even, odd] if even != odd => {
                let name = format!("%pick{block}.{bit}.{number}");
                let _ = writeln!(text, "{name} = select i1 %bit{bit}, i32 {odd}, i32 {even}");
                name
            }
            _ => pair[0].clone(),
        };
        candidates = candidates.chunks(2).enumerate().map(pick).collect();
    }
    (text, candidates.swap_remove(0))
}
