; RUN: nvptx64 align-variables

@table = addrspace(2) constant [64 x i32] zeroinitializer, align 4
