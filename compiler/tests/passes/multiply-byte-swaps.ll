; RUN: vulkan multiply-byte-swaps

define i16 @f(i16 %x) {
  %swapped = call i16 @llvm.bswap.i16(i16 %x)
  ret i16 %swapped
}
