; RUN: x86-256 set-triple set-target-attributes optimize
; SHOW: store

define void @f(ptr %p) {
  store float 1.0, ptr %p
  %p1 = getelementptr float, ptr %p, i64 1
  store float 2.0, ptr %p1
  %p2 = getelementptr float, ptr %p, i64 2
  store float 3.0, ptr %p2
  %p3 = getelementptr float, ptr %p, i64 3
  store float 4.0, ptr %p3
  ret void
}
