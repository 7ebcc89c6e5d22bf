; RUN: x86-256 --inlining-off set-triple link-builtins plan-inlining
; SHOW: @_Z4fabsf( | @_Z8_cl_fabsf(

declare spir_func float @_Z4fabsf(float)
