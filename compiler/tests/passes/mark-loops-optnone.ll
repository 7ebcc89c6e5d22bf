; RUN: x86-256 --inlining-off mark-loops-optnone

define void @k.items() {
  ret void
}
