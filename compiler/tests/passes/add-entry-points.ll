; RUN: nvptx64 set-triple internalize retarget merge-address-spaces read-signatures pass-work-item add-entry-points

define spir_kernel void @k(ptr addrspace(3) %tile)
    !kernel_arg_addr_space !{i32 3} !kernel_arg_type !{!"float*"} !kernel_arg_base_type !{!"float*"} {
  ret void
}
