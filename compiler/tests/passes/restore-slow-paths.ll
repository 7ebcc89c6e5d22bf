; RUN: x86-256 set-slow-paths-aside restore-slow-paths

define void @slow() cold noinline optsize {
  ret void
}
