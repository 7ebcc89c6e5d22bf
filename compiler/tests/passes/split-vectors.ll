; RUN: gfx1100 set-triple split-vectors
; SHOW: fadd

define <2 x float> @f(<2 x float> %x) {
  %y = fadd <2 x float> %x, %x
  ret <2 x float> %y
}
