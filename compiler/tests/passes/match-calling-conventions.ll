; RUN: genisa match-calling-conventions

declare spir_func void @callee()
define void @f() {
  call void @callee()
  ret void
}
