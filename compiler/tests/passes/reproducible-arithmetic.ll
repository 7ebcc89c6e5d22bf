; RUN: x86-256 --reproducible reproducible-arithmetic

declare spir_func float @_Z10native_sinf(float)
declare spir_func float @_Z12native_recipf(float)
define i32 @f(float %a, float %b) {
  %y = call float @llvm.fmuladd.f32(float %a, float %b, float %a)
  %s = call spir_func float @_Z10native_sinf(float %y)
  %r = call spir_func float @_Z12native_recipf(float %s)
  %q = fdiv fast float %r, %b, !fpmath !{float 2.5}
  %n = fptosi float %q to i32
  ret i32 %n
}
