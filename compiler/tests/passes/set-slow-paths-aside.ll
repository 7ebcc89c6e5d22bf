; RUN: x86-256 set-slow-paths-aside

define void @slow() cold noinline optsize {
  ret void
}
define void @own.cl() cold noinline {
  ret void
}
