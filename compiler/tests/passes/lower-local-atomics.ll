; RUN: x86-256 lower-local-atomics

define void @f(ptr %local, ptr %global) {
  %old = atomicrmw add ptr %local, i32 1 syncscope("singlethread") monotonic
  atomicrmw add ptr %global, i32 %old monotonic
  ret void
}
