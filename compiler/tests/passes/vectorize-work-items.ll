; RUN: x86-128 set-triple internalize retarget read-signatures pass-work-item inline-kernels vectorize-work-items
; SHOW: remark | define | x float>

; Each work-item squares its element until that is at least 9.
declare ptr @__clforge_work_item()
define spir_kernel void @k(ptr addrspace(1) %x)
    !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"float*"} !kernel_arg_base_type !{!"float*"} {
start:
  %frame = call ptr @__clforge_work_item()
  %field = getelementptr i8, ptr %frame, i64 120
  %id = load i64, ptr %field
  %p = getelementptr float, ptr addrspace(1) %x, i64 %id
  %first = load float, ptr addrspace(1) %p
  br label %loop
loop:
  %v = phi float [%first, %start], [%square, %loop]
  %square = fmul float %v, %v
  %again = fcmp olt float %square, 9.0
  br i1 %again, label %loop, label %end
end:
  store float %square, ptr addrspace(1) %p
  ret void
}
