; RUN: x86-256 set-triple internalize retarget read-signatures find-group-use
; SHOW: ; kernel

declare i64 @_Z13get_global_idj(i32)
declare i64 @_Z12get_local_idj(i32)
define spir_kernel void @global() !kernel_arg_addr_space !{} !kernel_arg_type !{} !kernel_arg_base_type !{} {
  %i = call i64 @_Z13get_global_idj(i32 0)
  ret void
}
define spir_kernel void @local() !kernel_arg_addr_space !{} !kernel_arg_type !{} !kernel_arg_base_type !{} {
  %j = call i64 @_Z12get_local_idj(i32 0)
  ret void
}
