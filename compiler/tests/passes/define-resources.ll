; RUN: vulkan assign-regions split-accesses define-resources
; SHOW: define | @region. | load

@table = constant [2 x i32] [i32 1, i32 2]
define i32 @f() {
  %x = load i32, ptr @table
  ret i32 %x
}
