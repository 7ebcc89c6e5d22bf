; RUN: vulkan assign-regions split-accesses

define i32 @f() {
  %x = alloca i32
  store i32 7, ptr %x
  %y = load i32, ptr %x
  ret i32 %y
}
