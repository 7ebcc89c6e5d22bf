; RUN: x86-256 promote-arguments
; SHOW: @slow

define internal float @slow(ptr %x) noinline {
  %y = load float, ptr %x
  ret float %y
}
define float @fast(ptr dereferenceable(4) align 4 %x) {
  %y = call float @slow(ptr %x)
  ret float %y
}
