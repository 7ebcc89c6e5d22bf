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

define half @joined(i32 %x, half %y) {
entry:
  %a = trunc i32 %x to i16
  switch i32 %x, label %other [
    i32 1, label %join
    i32 2, label %join
  ]

other:
  %b = bitcast half %y to i16
  br label %join

join:
  %chosen = phi i16 [ %a, %entry ], [ %a, %entry ], [ %b, %other ]
  %result = bitcast i16 %chosen to half
  ret half %result
}
