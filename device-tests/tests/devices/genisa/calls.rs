//! The calls in a kernel's IR, in a form that is the same for LLVM 14 and 22.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub callee: String,
    /// Each operand is a constant with its type, `pN` for the kernel's parameter N, or `?` for any other value.
    pub operands: Vec<String>,
}

/// Splits a list at its outermost commas, up to its closing parenthesis.
fn items(list: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, letter) in list.char_indices() {
        match letter {
            '(' | '<' => depth += 1,
            ',' | ')' if depth == 0 => {
                items.extend(Some(list[start..index].trim()).filter(|item| !item.is_empty()));
                if letter == ')' {
                    break;
                }
                start = index + 1;
            }
            ')' | '>' => depth -= 1,
            _ => {}
        }
    }
    items
}

fn operand(text: &str, parameters: &[&str]) -> String {
    static NOISE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(noundef|zeroext|signext|nonnull) ").unwrap());
    static SPACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(addrspace\(\d+\))\*? null$").unwrap());
    if let Some(found) = SPACE.captures(text) {
        return found[1].into();
    }
    let value = text.rsplit(' ').next().unwrap_or_default();
    match parameters.iter().position(|parameter| parameter.ends_with(&format!(" {value}"))) {
        _ if text.starts_with("ptr") || text.contains('*') => "pointer".into(),
        Some(index) => format!("p{index}"),
        None if value.starts_with('%') => "?".into(),
        None => NOISE.replace_all(text, "").into(),
    }
}

/// The calls in each kernel of a module's IR, by the kernel's name.
pub fn of_kernels(ir: &str) -> BTreeMap<String, Vec<Call>> {
    let head = Regex::new(r"^define .*spir_kernel void @(\w+)\((.*)").unwrap();
    let call = Regex::new(r#" call .*?@"?([^("]+)"?\((.*)"#).unwrap();
    let (mut kernels, mut current) = (BTreeMap::<_, Vec<_>>::new(), None);
    for line in ir.lines() {
        if line.starts_with("define") {
            current = head.captures(line).map(|found| found.extract::<2>().1);
        }
        let Some([name, parameters]) = current else { continue };
        let calls = kernels.entry(name.into()).or_default();
        if let Some((_, [callee, list])) = call.captures(line).map(|found| found.extract())
            && !["llvm.lifetime.", "llvm.assume"].iter().any(|hint| callee.starts_with(hint))
        {
            let operands = items(list).into_iter().map(|text| operand(text, &items(parameters)));
            calls.push(Call { callee: callee.into(), operands: operands.collect() });
        }
    }
    kernels
}
