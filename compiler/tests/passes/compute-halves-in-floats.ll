; RUN: vulkan compute-halves-in-floats

define half @f(half %a, half %b) {
  %s = fadd half %a, %b
  ret half %s
}
