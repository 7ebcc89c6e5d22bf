; RUN: x86-256 inline

define internal void @k.cl(ptr %p) alwaysinline {
  store i32 1, ptr %p
  ret void
}
define void @k.items(ptr %p) {
  call void @k.cl(ptr %p)
  ret void
}
