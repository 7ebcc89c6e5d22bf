; RUN: spirv64 set-triple legalize

define i1 @any(<4 x i1> %mask) {
  %bits = bitcast <4 x i1> %mask to i4
  %any = icmp ne i4 %bits, 0
  ret i1 %any
}
define i32 @odd_width(i32 %x) {
  %narrow = trunc i32 %x to i24
  %square = mul i24 %narrow, %narrow
  %wide = zext i24 %square to i32
  ret i32 %wide
}
define <2 x float> @signed_bits(<2 x i1> %mask) {
  %reals = sitofp <2 x i1> %mask to <2 x float>
  ret <2 x float> %reals
}
