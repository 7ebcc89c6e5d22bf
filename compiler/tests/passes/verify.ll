; RUN: x86-256 retarget verify

; Retargeting makes this intrinsic's pointer flat, which it may not be.
define void @f(ptr addrspace(3) %p) {
  call void @llvm.nvvm.mbarrier.inval.shared(ptr addrspace(3) %p)
  ret void
}
