; RUN: spirv64 set-triple lower-atomics

define i32 @f(ptr addrspace(1) %p, ptr addrspace(3) %q) {
  %x = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  %y = atomicrmw add ptr addrspace(3) %q, i32 %x acq_rel
  ret i32 %y
}
