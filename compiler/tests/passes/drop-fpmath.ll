; RUN: gfx1201 drop-fpmath

define float @f(float %a, float %b) {
  %q = fdiv float %a, %b, !fpmath !{float 2.5}
  ret float %q
}
