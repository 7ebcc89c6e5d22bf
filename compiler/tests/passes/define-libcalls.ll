; RUN: x86-256 set-triple define-libcalls
; SHOW: @__umodti3(

define i128 @f(i128 %a, i128 %b) {
  %r = urem i128 %a, %b
  ret i128 %r
}
