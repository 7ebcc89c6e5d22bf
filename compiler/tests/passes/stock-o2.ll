; RUN: x86-256 --inlining-stock stock-o2
; SHOW: ret i32

define i32 @f(i32 %x) {
  %zero = sub i32 %x, %x
  ret i32 %zero
}
