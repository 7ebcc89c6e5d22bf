; RUN: spirv64 internalize restore-kernel-names

define spir_kernel void @k() {
  ret void
}
