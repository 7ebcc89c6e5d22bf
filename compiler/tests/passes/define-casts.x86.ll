; RUN: x86-256 define-casts

define i32 @f.cl(float %x) {
  %n = fptosi float %x to i32
  ret i32 %n
}
