; RUN: nvptx64 set-triple optimize
; SHOW: @ | ret i32

define i32 @helper() {
  ret i32 7
}
define i32 @__clforge_launch_k() {
  %x = call i32 @helper()
  ret i32 %x
}
