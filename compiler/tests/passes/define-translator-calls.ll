; RUN: x86-256 define-translator-calls
; SHOW: __spirv_

declare spir_func i32 @_Z20__spirv_SDotKHR_Rintiii(i32, i32, i32)
define spir_func i32 @f(i32 %a) {
  %x = call spir_func i32 @_Z20__spirv_SDotKHR_Rintiii(i32 %a, i32 %a, i32 0)
  ret i32 %x
}
