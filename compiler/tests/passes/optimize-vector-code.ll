; RUN: x86-256 set-triple set-vector-code-aside optimize-vector-code

define void @k.vectors(ptr %p, <8 x float> %x) noinline "clforge.vector" {
  %all = icmp eq i8 -1, -1
  br i1 %all, label %plain, label %masked
plain:
  store <8 x float> %x, ptr %p
  ret void
masked:
  call void @llvm.masked.store.v8f32.p0(<8 x float> %x, ptr %p, <8 x i1> splat (i1 true))
  ret void
}
