; RUN: vulkan eliminate-pointers

define i64 @f(i64 %start, i64 %i) {
  %p = inttoptr i64 %start to ptr
  %q = getelementptr float, ptr %p, i64 %i
  %address = ptrtoint ptr %q to i64
  ret i64 %address
}
