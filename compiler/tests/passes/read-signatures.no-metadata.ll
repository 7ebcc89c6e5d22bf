; RUN: spirv64 internalize read-signatures

define spir_kernel void @k(i32 %n) {
  ret void
}
