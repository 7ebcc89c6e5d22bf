; RUN: vulkan expand-long-division

define i64 @f(i64 %a, i64 %b) {
  %q = udiv i64 %a, %b
  ret i64 %q
}
