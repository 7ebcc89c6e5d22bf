; RUN: spirv64 internalize inline-kernel-bodies

define spir_func void @__clang_ocl_kern_imp_k() noinline {
  ret void
}
define spir_kernel void @k() {
  call spir_func void @__clang_ocl_kern_imp_k()
  ret void
}
