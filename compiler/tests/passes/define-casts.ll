; RUN: aarch64 define-casts

define i8 @f.cl(float %x) {
  %n = fptoui float %x to i8
  ret i8 %n
}
