//! The Rust side of `cpp/front_end.cpp`.

use std::marker::PhantomData;
use std::slice;

#[repr(C)]
#[derive(Clone, Copy)]
struct List<'a, T> {
    start: *const T,
    count: usize,
    items: PhantomData<&'a [T]>,
}

impl<'a, T> List<'a, T> {
    fn of(items: &'a [T]) -> Self {
        Self { start: items.as_ptr(), count: items.len(), items: PhantomData }
    }
}

type Bytes<'a> = List<'a, u8>;

#[repr(C)]
struct Request<'a> {
    options: List<'a, Bytes<'a>>,
    memory_folder: Bytes<'a>,
    files: List<'a, [Bytes<'a>; 2]>,
    extensions: List<'a, Bytes<'a>>,
}

type Append = unsafe extern "C" fn(&mut Vec<u8>, Bytes);

#[expect(improper_ctypes, reason = "C++ only hands the vectors back to `append`")]
unsafe extern "C" {
    fn clforge_clang_version(append: Append, version: &mut Vec<u8>);
    fn clforge_clang_compile(
        request: &Request,
        append: Append,
        bitcode: &mut Vec<u8>,
        log: &mut Vec<u8>,
    ) -> bool;
}

unsafe extern "C" fn append(vector: &mut Vec<u8>, more: Bytes) {
    // SAFETY: the shim passes the bytes of a live string.
    vector.extend(unsafe { slice::from_raw_parts(more.start, more.count) });
}

pub(crate) fn version() -> String {
    let mut version = Vec::new();
    // SAFETY: the call only appends to the vector.
    unsafe { clforge_clang_version(append, &mut version) };
    String::from_utf8_lossy(&version).into_owned()
}

/// Compiles the first of the files, each of which is a path and a text. Gives the bitcode unless there is an error,
/// and the log. It needs well over 8 MiB of stack.
pub(crate) fn compile(
    options: &[&[u8]],
    memory_folder: &str,
    files: &[[&[u8]; 2]],
    extensions: &[&str],
) -> (Option<Vec<u8>>, String) {
    assert!(!files.is_empty());
    let options = Vec::from_iter(options.iter().copied().map(List::of));
    let files = Vec::from_iter(files.iter().map(|file| file.map(List::of)));
    let extensions = Vec::from_iter(extensions.iter().map(|name| List::of(name.as_bytes())));
    let request = Request {
        options: List::of(&options),
        memory_folder: List::of(memory_folder.as_bytes()),
        files: List::of(&files),
        extensions: List::of(&extensions),
    };
    let (mut bitcode, mut log) = (Vec::new(), Vec::new());
    // SAFETY: the request has the shim's layout, and outlives the call.
    let is_compiled = unsafe { clforge_clang_compile(&request, append, &mut bitcode, &mut log) };
    (is_compiled.then_some(bitcode), String::from_utf8_lossy(&log).into_owned())
}
