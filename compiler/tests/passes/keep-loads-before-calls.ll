; RUN: riscv64 keep-loads-before-calls
; `fabs` is no call in the machine code.

define <4 x float> @old_or_new(ptr %p, ptr %overwrite, <4 x i1> %mask) {
  %old = load <4 x float>, ptr %p
  %new = call <4 x float> %overwrite(ptr %p)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4096, i1 false)
  %size = call <4 x float> @llvm.fabs.v4f32(<4 x float> %new)
  %x = select <4 x i1> %mask, <4 x float> %old, <4 x float> %size
  ret <4 x float> %x
}
