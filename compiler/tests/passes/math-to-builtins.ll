; RUN: x86-256 math-to-builtins

define float @f(float %x) {
  %s = call float @llvm.sin.f32(float %x)
  %r = frem float %s, %x
  ret float %r
}
