; RUN: gfx1100 internalize retarget set-triple read-signatures pass-work-item add-entry-points

define spir_kernel void @k(ptr addrspace(1) %p)
    !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"float*"} !kernel_arg_base_type !{!"float*"} !reqd_work_group_size !{i32 8, i32 8, i32 1} {
  ret void
}
