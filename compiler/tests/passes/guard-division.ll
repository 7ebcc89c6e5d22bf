; RUN: x86-256 guard-division

define i32 @f(i32 %a, i32 %b) {
  %q = udiv i32 %a, %b
  %r = srem i32 %q, %b
  ret i32 %r
}
