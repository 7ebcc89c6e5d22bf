; RUN: x86-256 --reproducible reproducible-arithmetic

declare spir_func i32 @_Z12native_recipf()
define i32 @f() {
  %r = call spir_func i32 @_Z12native_recipf()
  ret i32 %r
}
