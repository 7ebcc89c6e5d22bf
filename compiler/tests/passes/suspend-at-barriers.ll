; RUN: x86-256 inline-barrier-callers suspend-at-barriers

; The blocks lie in the opposite order to the control flow. A loop with a sub-group's barrier gets another at its end.
declare i32 @__clforge_wait(i32)
define i32 @__clforge_wait_at(ptr %member, i32 %scope, i32 %place) {
  unreachable
}
define ptr @__clforge_exchange_slots_of(ptr %member) {
  unreachable
}
define i32 @__clforge_copier_of(ptr %member) {
  unreachable
}
@keep = global [4 x ptr] [ptr @k.start, ptr @__clforge_wait_at, ptr @__clforge_exchange_slots_of, ptr @__clforge_copier_of]
define void @k.start(ptr %arguments, i1 %again, ptr %member) {
  br label %loop
left:
  call i32 @__clforge_wait(i32 0)
  ret void
loop:
  call i32 @__clforge_wait(i32 1)
  br i1 %again, label %loop, label %left
}
