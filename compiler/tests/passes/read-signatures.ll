; RUN: x86-256 internalize retarget read-signatures
; SHOW: ; kernel

define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(3) %t, <4 x float> %x, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %i)
    !kernel_arg_addr_space !{i32 1, i32 3, i32 0, i32 1} !kernel_arg_type !0 !kernel_arg_base_type !0 {
  ret void
}
!0 = !{!"int*", !"int*", !"float4", !"image2d_t"}
