; RUN: x86-256 set-triple internalize retarget read-signatures inline-barrier-callers link-schedulers
; SHOW: @__clforge_run_ | define void @__clforge_suspend(

; No kernel is vectorised, so the loops for regions are not linked.
declare i32 @__clforge_wait(i32)
define spir_kernel void @waits() !kernel_arg_addr_space !{} !kernel_arg_type !{} !kernel_arg_base_type !{} {
  call i32 @__clforge_wait(i32 0)
  ret void
}
define spir_kernel void @plain() !kernel_arg_addr_space !{} !kernel_arg_type !{} !kernel_arg_base_type !{} {
  ret void
}
