; RUN: x86-256 internalize find-local-variables retarget read-signatures place-local-variables

@bytes = addrspace(3) global [3 x i8] undef, align 1
@tile = addrspace(3) global [16 x i32] undef, align 4
define spir_kernel void @k() {
  store i8 1, ptr addrspace(3) @bytes
  store i32 2, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i64 1)
  ret void
}
