; RUN: vulkan internalize retarget read-signatures add-entry-points

declare i32 @__clforge_is_work_item()
define spir_kernel void @k(ptr addrspace(1) %p)
    !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"float*"} !kernel_arg_base_type !{!"float*"} {
  store ptr @__clforge_is_work_item, ptr addrspace(1) %p
  ret void
}
