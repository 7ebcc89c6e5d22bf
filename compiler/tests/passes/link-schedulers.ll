; RUN: x86-256 set-triple inline-barrier-callers link-schedulers
; SHOW: @__clforge_run_groups( | define void @__clforge_suspend(

declare i32 @__clforge_wait(i32)
define void @waits() {
  call i32 @__clforge_wait(i32 0)
  ret void
}
