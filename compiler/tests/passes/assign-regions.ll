; RUN: vulkan assign-regions

@table = constant [2 x i32] [i32 1, i32 2]
define void @f() {
  %array = alloca [8 x i32]
  %x = load i32, ptr @table
  store i32 %x, ptr %array
  ret void
}
