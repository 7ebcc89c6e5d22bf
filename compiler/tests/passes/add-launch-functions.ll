; RUN: aarch64 set-triple internalize retarget read-signatures pass-work-item add-launch-functions

declare i32 @__clforge_run_groups(ptr, ptr, i64, i64, ptr, ptr, ptr, i64, i64, i64, i64)
define spir_kernel void @k(ptr addrspace(1) %x)
    !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"float*"} !kernel_arg_base_type !{!"float*"} {
  store ptr @__clforge_run_groups, ptr addrspace(1) %x
  ret void
}
