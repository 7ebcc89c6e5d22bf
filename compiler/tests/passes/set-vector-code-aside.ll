; RUN: x86-256 set-vector-code-aside

define void @k.vectors() noinline "clforge.vector" {
  ret void
}
define void @k.items() noinline {
  ret void
}
