; RUN: genisa check-fences

declare void @llvm.genx.GenISA.memoryfence(i1)
define void @f(i1 %variable) {
  call void @llvm.genx.GenISA.memoryfence(i1 %variable)
  ret void
}
