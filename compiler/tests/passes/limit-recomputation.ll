; RUN: x86-256 inline-barrier-callers limit-recomputation
; SHOW: __clforge_saved | ret i32

declare i32 @__clforge_wait(i32)
define i32 @k.start(i32 %x) presplitcoroutine {
  call i32 @__clforge_wait(i32 0)
  %s1 = add i32 %x, %x
  %s2 = add i32 %s1, %s1
  %s3 = add i32 %s2, %s2
  %s4 = add i32 %s3, %s3
  br label %later
later:
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  call i8 @llvm.coro.suspend(token none, i1 false)
  ret i32 %s4
}
