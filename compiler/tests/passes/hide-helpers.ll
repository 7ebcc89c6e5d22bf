; RUN: x86-256 hide-helpers

define float @fmaf(float %a, float %b, float %c) {
  ret float %a
}
