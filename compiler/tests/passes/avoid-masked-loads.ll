; RUN: x86-256 avoid-masked-loads

; Only the first loop has both a branch and a store.
define void @exchange(ptr %p, i1 %chosen, i1 %again) {
  br label %header
header:
  br i1 %chosen, label %swap, label %latch
swap:
  %old = load i32, ptr %p
  store i32 7, ptr %p
  br label %latch
latch:
  br i1 %again, label %header, label %end
end:
  ret void
}
define void @fill(ptr %p, i1 %again) {
  br label %header
header:
  store i32 7, ptr %p
  br i1 %again, label %header, label %end
end:
  ret void
}
