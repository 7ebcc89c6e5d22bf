; RUN: genisa round-correctly

define float @f(float %a, float %b) {
  %exact = fdiv float %a, %b
  %loose = fdiv arcp float %exact, %b
  ret float %loose
}
