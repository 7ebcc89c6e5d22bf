; RUN: x86-256 internalize inline-kernels

define spir_kernel void @k() noinline {
  ret void
}
