; RUN: aarch64-sve256 hide-narrowed-vectors

define <4 x float> @extended(<4 x i64> %x) {
  %narrow = trunc <4 x i64> %x to <4 x i8>
  %real = uitofp <4 x i8> %narrow to <4 x float>
  ret <4 x float> %real
}

define void @stored(<4 x i64> %x, ptr %p) {
  %narrow = trunc <4 x i64> %x to <4 x i16>
  store <4 x i16> %narrow, ptr %p
  ret void
}
