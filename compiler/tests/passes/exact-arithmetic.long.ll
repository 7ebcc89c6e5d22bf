; RUN: vulkan exact-arithmetic

define i64 @converted(float %x) {
  %y = fptoui float %x to i64
  ret i64 %y
}

define i1 @compared(i64 %x) {
  %is_above = icmp sgt i64 %x, -256
  %is_negative = icmp slt i64 %x, 0
  %both = and i1 %is_above, %is_negative
  ret i1 %both
}

define i1 @is_odd(i64 %x) {
  %bit = trunc i64 %x to i1
  ret i1 %bit
}

define i64 @scaled(i32 %x) {
  %extended = sext i32 %x to i64
  %y = shl i64 %extended, 31
  ret i64 %y
}
