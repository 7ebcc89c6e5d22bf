; RUN: x86-256 align-variables

@table = addrspace(2) constant [64 x i32] zeroinitializer, align 4
define void @f() {
  %array = alloca [8 x i32], align 4
  %number = alloca i32, align 4
  ret void
}
