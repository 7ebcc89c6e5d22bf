; RUN: x86-256 find-local-variables

@tile = addrspace(3) global [16 x i32] undef
@table = addrspace(2) constant i32 1
