; RUN: vulkan plan-inlining

define float @slow_path(float %x) noinline {
  ret float %x
}
define void @takes_a_pointer(ptr %p) noinline {
  ret void
}
