//! The top layer of the driver: Khronos's dispatch table, which routes the ICD loader's calls to the other modules.

mod ffi;
