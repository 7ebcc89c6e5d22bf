; RUN: vulkan split-bitcasts

define i64 @f(<2 x i32> %v) {
  %x = bitcast <2 x i32> %v to i64
  ret i64 %x
}
