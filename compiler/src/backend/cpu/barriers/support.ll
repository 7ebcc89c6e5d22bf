; What the library's scheduler needs and C cannot say. A suspended coroutine goes on to @__clforge_leave, which the pass
; `suspend-at-barriers` turns into a branch.

declare void @__clforge_leave()

define void @__clforge_suspend() alwaysinline nounwind {
  %way = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %way, label %leave [i8 0, label %resumed]
leave:
  call void @__clforge_leave()
  unreachable
resumed:
  ret void
}

define void @__clforge_resume(ptr %frame) alwaysinline nounwind {
  call void @llvm.coro.resume(ptr %frame)
  ret void
}
