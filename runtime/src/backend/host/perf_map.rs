//! Tells Linux's `perf` the names of the functions that the JIT has linked.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::{env, process};

use object::{Object, ObjectSymbol, SymbolKind};

/// `perf record` sets the first for the command that it runs. The second is for a process that it attaches to.
const VARIABLES: [&str; 2] = ["PERF_BUILDID_DIR", "CLFORGE_PERF_MAP"];

/// The lines of a map for one object. The JIT knows only global symbols, which give the addresses of their sections.
fn lines(object: &[u8], address_of: &impl Fn(&str) -> Option<usize>) -> Option<String> {
    let file = object::File::parse(object).ok()?;
    let functions = Vec::from_iter(
        file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_definition()),
    );
    let line = |function: &object::Symbol| {
        let known = functions
            .iter()
            .find(|other| other.is_global() && other.section() == function.section())?;
        let start = address_of(known.name().ok()?)? as u64 - known.address() + function.address();
        Some(format!("{start:x} {:x} {}\n", function.size(), function.name().ok()?))
    };
    Some(functions.iter().filter_map(line).collect())
}

/// Adds the functions of some objects to this process's map, if it is being profiled. A failure only costs their names.
pub(super) fn add<'a>(
    objects: impl Iterator<Item = &'a [u8]>,
    address_of: impl Fn(&str) -> Option<usize>,
) {
    if VARIABLES.iter().any(|name| env::var_os(name).is_some()) {
        let text = String::from_iter(objects.filter_map(|object| lines(object, &address_of)));
        // perf looks only here, whatever TMPDIR says.
        let path = format!("/tmp/perf-{}.map", process::id());
        let file =
            File::options().append(true).create(true).custom_flags(libc::O_NOFOLLOW).open(path);
        let _ = file.and_then(|mut file| file.write_all(text.as_bytes()));
    }
}
