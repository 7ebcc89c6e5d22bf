; RUN: x86-256 set-triple internalize retarget read-signatures pass-work-item inline-barrier-callers inline-kernels vectorize-work-items
; SHOW: remark | define | store <8 x float> | load <8 x float> | switch

; The element is saved in the state of its vector, from the first region to the second.
declare ptr @__clforge_work_item()
declare i32 @__clforge_wait(i32)
define spir_kernel void @k(ptr addrspace(1) %x)
    !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"float*"} !kernel_arg_base_type !{!"float*"} {
  %frame = call ptr @__clforge_work_item()
  %field = getelementptr i8, ptr %frame, i64 120
  %id = load i64, ptr %field
  %p = getelementptr float, ptr addrspace(1) %x, i64 %id
  %own = load float, ptr addrspace(1) %p
  call i32 @__clforge_wait(i32 0)
  %next = getelementptr i8, ptr addrspace(1) %p, i64 4
  store float %own, ptr addrspace(1) %next
  ret void
}
