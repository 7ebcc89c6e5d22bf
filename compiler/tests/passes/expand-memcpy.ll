; RUN: vulkan expand-memcpy

define void @f(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 8, i1 false)
  call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 3, i1 false)
  ret void
}
