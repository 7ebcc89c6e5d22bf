; RUN: x86-256 remove-keep-alive

declare i1 @__clforge_keep_alive.v8f32(<8 x float>)
define void @f(<8 x float> %x) {
  call i1 @__clforge_keep_alive.v8f32(<8 x float> %x)
  ret void
}
