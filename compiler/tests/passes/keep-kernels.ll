; RUN: spirv64 set-triple internalize link-builtins keep-kernels
; SHOW: define

declare spir_func float @_Z4fabsf(float)
define spir_kernel void @k() {
  call spir_func float @_Z4fabsf(float 1.0)
  ret void
}
