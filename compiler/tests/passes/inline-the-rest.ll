; RUN: vulkan inline-the-rest

define void @again.cl() alwaysinline {
  call void @again.cl()
  ret void
}
define void @__clforge_launch_k() {
  call void @again.cl()
  ret void
}
