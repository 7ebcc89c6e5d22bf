; RUN: vulkan widen-narrow-integers

define i64 @f(i32 %x, i64 %y) {
  %a = trunc i32 %x to i8
  %b = trunc i64 %y to i8
  %sum = add i8 %a, %b
  %least = call i8 @llvm.smin.i8(i8 %sum, i8 %b)
  %is_below = icmp ult i8 %least, 200
  %half = ashr i8 %least, 1
  %chosen = select i1 %is_below, i8 %half, i8 -1
  %wide = sext i8 %chosen to i64
  ret i64 %wide
}
