; RUN: x86-256 allow-unaligned-access

define void @f.cl(ptr addrspace(1) align 16 %p, ptr byval([4 x i32]) align 16 %copy) {
  %x = load <4 x float>, ptr addrspace(1) %p, align 16
  store atomic i64 0, ptr addrspace(1) %p monotonic, align 16
  ret void
}
