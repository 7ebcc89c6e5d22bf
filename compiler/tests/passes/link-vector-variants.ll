; RUN: x86-256 set-triple link-builtins link-vector-variants
; SHOW: @_Z3sinDv16_f(

declare spir_func float @_Z3sinf(float)
