; RUN: spirv64 widen-mask-phis

define <4 x i1> @f(<4 x i1> %mask) {
start:
  br label %next
next:
  %joined = phi <4 x i1> [%mask, %start]
  ret <4 x i1> %joined
}
