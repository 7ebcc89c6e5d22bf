; RUN: x86-256 retarget

; The program's own text stays, though it looks like what is replaced.
%pair = type { ptr addrspace(1), i32 }
@text = addrspace(2) constant [23 x i8] c" addrspace(1) spir_func"
@counter = addrspace(1) global i32 0
@pointer = addrspace(1) global ptr addrspace(4) addrspacecast (ptr addrspace(1) @counter to ptr addrspace(4))
@alias = alias i32, ptr addrspace(1) @counter
define spir_func void @f(ptr byval(%pair) %s, target("spirv.Event") %e) convergent {
  ret void
}
define spir_kernel void @k(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, ptr addrspace(3) %tile) {
  %s = alloca %pair
  %generic = addrspacecast ptr addrspace(3) %tile to ptr addrspace(4)
  call void @llvm.memcpy.p0.p2.i64(ptr %s, ptr addrspace(2) @text, i64 4, i1 false)
  call spir_func void @f(ptr byval(%pair) %s, target("spirv.Event") zeroinitializer) convergent
  ret void
}
