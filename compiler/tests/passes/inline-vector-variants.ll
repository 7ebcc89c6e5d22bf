; RUN: x86-256 set-triple link-builtins link-vector-variants offer-vector-variants inline-vector-variants
; SHOW: @_Z3sinf( | @__clforge_launch_k

declare spir_func float @_Z3sinf(float)
define float @__clforge_launch_k(float %x) {
  %y = call spir_func float @_Z3sinf(float %x)
  ret float %y
}
