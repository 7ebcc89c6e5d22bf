; RUN: vulkan multiply-byte-swaps

define i16 @f(i16 %x) {
  %swapped = call i16 @llvm.bswap.i16(i16 %x)
  ret i16 %swapped
}

define i32 @wide(i32 %x) {
  %swapped = call i32 @llvm.bswap.i32(i32 %x)
  ret i32 %swapped
}
