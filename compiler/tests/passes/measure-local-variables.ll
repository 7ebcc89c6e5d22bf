; RUN: genisa internalize read-signatures measure-local-variables

@tile = addrspace(3) global [16 x i32] undef, align 4
define spir_kernel void @k() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}
