; RUN: x86-256 internalize read-signatures read-coroutine-frames

declare void @k.frame(i64, i64)
define spir_kernel void @k() {
  call void @k.frame(i64 200, i64 8)
  ret void
}
