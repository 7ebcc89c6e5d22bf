; RUN: x86-256 --reproducible reproducible-arithmetic

; Nothing is left of -cl-fast-relaxed-math, so `use-fast-tier` will not take the call.
declare spir_func nofpclass(nan inf) float @_Z3sinf(float nofpclass(nan inf))
define nofpclass(nan inf) float @f(float nofpclass(nan inf) %x) {
  %y = call fast spir_func nofpclass(nan inf) float @_Z3sinf(float nofpclass(nan inf) %x)
  %sum = fadd fast float %x, %y
  ret float %sum
}
