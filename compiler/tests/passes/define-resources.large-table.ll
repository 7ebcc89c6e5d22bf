; RUN: vulkan assign-regions split-accesses define-resources
; SHOW: define i32 | @region. | select | udiv | phi

%row = type { i32, i32, [98 x i32] }
@table = constant [3 x %row] [
  %row { i32 10, i32 11, [98 x i32] zeroinitializer },
  %row { i32 20, i32 21, [98 x i32] zeroinitializer },
  %row { i32 30, i32 31, [98 x i32] zeroinitializer }
]

; The load can reach only the second word of each row.
define i32 @f(i64 %row) {
  %p = getelementptr %row, ptr @table, i64 %row, i32 1
  %x = load i32, ptr %p
  ret i32 %x
}
