//! Turns `OpLine` into debug locations, so that the sanitizer and later errors can name a line of the source.

use std::collections::HashMap;

use rspirv::spirv::Op;

use super::index::quoted;
use super::{Reader, Value};
use crate::spirv_words::{Instruction, text};

/// The debug information so far. The metadata `!0` is the compile unit, and `!1` the type of every function.
#[derive(Default)]
pub(super) struct Lines {
    /// The nodes from `!2` on.
    nodes: Vec<String>,
    /// The number of the subprogram of the function that is being read.
    current: usize,
    /// For each entry point that has lines: the subprogram of the kernel that wraps it, and its first line.
    wrappers: HashMap<u32, (usize, u32)>,
}

impl Lines {
    fn add_subprogram(&mut self, name: &str, file: &str, line: u32) -> usize {
        self.nodes.push(format!(
            "distinct !DISubprogram(name: {name}, file: {file}, line: {line}, type: !1, spFlags: DISPFlagDefinition, unit: !0)"
        ));
        self.nodes.len() + 1
    }

    /// The subprogram of the kernel that wraps a function, and the location of its call. Both are empty without lines.
    pub(super) fn of_wrapper(&self, function: u32) -> (String, String) {
        let texts = |&(node, line)| {
            (format!("!dbg !{node}"), format!(", !dbg !DILocation(line: {line}, scope: !{node})"))
        };
        self.wrappers.get(&function).map(texts).unwrap_or_default()
    }

    pub(super) fn finish(self) -> String {
        if self.nodes.is_empty() {
            return String::new();
        }
        let start = r#"
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!VERSION}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !DIFile(filename: "spirv", directory: ""), emissionKind: LineTablesOnly)
!1 = !DISubroutineType(types: !{})
"#;
        let nodes = self
            .nodes
            .iter()
            .map(String::as_str)
            .chain([r#"!{i32 2, !"Debug Info Version", i32 3}"#]);
        let nodes = String::from_iter(
            (2..).zip(nodes).map(|(number, node)| format!("!{number} = {node}\n")),
        );
        start.replace("VERSION", &(self.nodes.len() + 2).to_string()) + &nodes
    }
}

impl Reader<'_> {
    fn file(&self, id: u32) -> String {
        let name = if let Some((Op::String, [_, name @ ..])) = self.index.definition(id) {
            text(name)
        } else {
            "".into()
        };
        format!("!DIFile(filename: {}, directory: \"\")", quoted(&name))
    }

    /// Starts the debug information of a function, and gives the text that attaches it. A function with no line has none.
    pub(super) fn start_subprogram(
        &mut self,
        function: u32,
        instructions: &[Instruction],
    ) -> String {
        let Some(&[file, line, column]) =
            instructions.iter().find(|it| it.op == Op::Line).map(|it| &it.words[..])
        else {
            return String::new();
        };
        let (name, node) =
            (quoted(self.index.name(function).unwrap_or("function")), self.file(file));
        if self.index.is_entry_point(function) {
            let wrapper = self.lines.add_subprogram(&name, &node, line);
            self.lines.wrappers.insert(function, (wrapper, line));
        }
        self.lines.current = self.lines.add_subprogram(&name, &node, line);
        self.set_line(file, line, column);
        format!("!dbg !{}", self.lines.current)
    }

    pub(super) fn set_line(&mut self, file: u32, line: u32, column: u32) -> Value {
        let (subprogram, file, column) = (self.lines.current, self.file(file), column.min(0xffff));
        let scope =
            format!("!DILexicalBlockFile(scope: !{subprogram}, file: {file}, discriminator: 0)");
        self.body.location =
            format!(", !dbg !DILocation(line: {line}, column: {column}, scope: {scope})");
        Value::none()
    }
}
