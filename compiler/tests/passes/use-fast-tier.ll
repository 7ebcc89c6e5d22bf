; RUN: x86-256 use-fast-tier

declare spir_func float @_Z3sinf(float)
define float @f(float %x) {
  %relaxed = call afn spir_func float @_Z3sinf(float %x)
  %precise = call spir_func float @_Z3sinf(float %relaxed)
  ret float %precise
}
