; RUN: x86-256 keep-entry-points

define void @unused() {
  ret void
}
define void @k.cl() {
  ret void
}
define void @__clforge_launch_k() {
  call void @k.cl()
  ret void
}
