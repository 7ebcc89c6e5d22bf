; RUN: x86-256 check-variable-size

@table = addrspace(1) global [2147483648 x i8] zeroinitializer
