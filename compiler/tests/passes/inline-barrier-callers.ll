; RUN: x86-256 inline-barrier-callers

declare i32 @__clforge_wait(i32)
define void @waits(ptr noalias %p) noinline {
  call i32 @__clforge_wait(i32 0)
  ret void
}
define void @other() noinline {
  ret void
}
