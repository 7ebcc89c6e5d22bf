; RUN: x86-256 set-triple link-builtins
; SHOW: @_Z4fabsf( | @_Z8_cl_fabsf(

declare spir_func float @_Z4fabsf(float)
