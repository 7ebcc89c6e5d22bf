; RUN: aarch64 quiet-compared-nans
; Only `%a` and `%b` may be signalling NaNs that are compared with the same number, in one condition.

define i1 @either(float %a, float %b, float %c, float %d) {
  %sum = fadd float %a, %b
  %first = fcmp ogt float %a, 1.0
  %second = fcmp olt float 1.0, %b
  %third = fcmp ogt float %sum, 1.0
  %other = fcmp ogt float %c, 2.0
  %two = select i1 %first, i1 true, i1 %second
  %three = or i1 %two, %third
  %all = or i1 %three, %other
  %apart = fcmp ogt float %d, 1.0
  br i1 %apart, label %yes, label %no
yes:
  ret i1 %all
no:
  ret i1 false
}
