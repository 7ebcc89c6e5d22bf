; RUN: x86-128 set-triple internalize retarget read-signatures pass-work-item inline-kernels vectorize-work-items
; SHOW: define

; A loop with two entries stays scalar.
define spir_kernel void @k(ptr addrspace(1) %x)
    !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"float*"} !kernel_arg_base_type !{!"float*"} {
start:
  %n = load i32, ptr addrspace(1) %x
  %c = icmp eq i32 %n, 0
  br i1 %c, label %a, label %b
a:
  store float 1.0, ptr addrspace(1) %x
  br label %b
b:
  %q = getelementptr i32, ptr addrspace(1) %x, i32 %n
  %m = load i32, ptr addrspace(1) %q
  %d = icmp eq i32 %m, 0
  br i1 %d, label %a, label %end
end:
  ret void
}
