; RUN: genisa round-correctly

define float @f(float %a, float %b) {
  %exact = fdiv float %a, %b
  %loose = fdiv arcp float %exact, %b
  ret float %loose
}

define half @halves(half %a, half %b) {
  %quotient = fdiv half %a, %b
  %root = call half @llvm.sqrt.f16(half %quotient)
  ret half %root
}
