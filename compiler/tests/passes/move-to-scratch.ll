; RUN: gfx1100 set-triple move-to-scratch

define void @f(ptr byval(i64) align 8 %s) {
  %x = alloca i32
  store ptr %s, ptr %x
  ret void
}
