; RUN: x86-256 internalize

define spir_func void @sinf() {
  ret void
}
define spir_func void @unused() {
  ret void
}
define spir_kernel void @k() {
  call spir_func void @sinf()
  ret void
}
