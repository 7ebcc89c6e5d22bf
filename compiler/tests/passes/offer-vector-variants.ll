; RUN: x86-256 set-triple link-builtins link-vector-variants offer-vector-variants
; SHOW: @_Z3sinf( | vector-function-abi-variant

declare spir_func float @_Z3sinf(float)
