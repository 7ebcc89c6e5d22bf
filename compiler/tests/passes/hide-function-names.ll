; RUN: spirv64 hide-function-names

define spir_func void @_Z3sinf() {
  ret void
}
define spir_kernel void @k() {
  ret void
}
