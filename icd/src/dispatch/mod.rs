//! The top of the driver: Khronos's dispatch table, which leads the loader's calls to the other modules.

mod ffi;
