; RUN: genisa internalize require-sub-group-size

declare i16 @llvm.genx.GenISA.simdLaneId()
define spir_kernel void @k() {
  call i16 @llvm.genx.GenISA.simdLaneId()
  ret void
}
