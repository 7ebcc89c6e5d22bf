; RUN: vulkan structurize
; SHOW: target triple | switch | ret  | unreachable

define void @__clforge_launch_k(i32 %x, ptr %p) {
  switch i32 %x, label %never [i32 0, label %a i32 1, label %b]
a:
  store i32 1, ptr %p
  ret void
b:
  ret void
never:
  unreachable
}
