; RUN: x86-256 set-target-attributes

define void @f() "target-cpu"="pentium" "no-nans-fp-math"="true" {
  ret void
}
