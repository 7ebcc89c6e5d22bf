; RUN: vulkan scalarize
; SHOW: fadd

define <2 x float> @f(<2 x float> %x) {
  %y = fadd <2 x float> %x, %x
  ret <2 x float> %y
}
