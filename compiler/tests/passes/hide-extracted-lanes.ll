; RUN: aarch64-sve256 hide-extracted-lanes

define <3 x float> @from_three_registers(<16 x float> %x, <16 x float> %y) {
  %gathered = shufflevector <16 x float> %x, <16 x float> %y, <3 x i32> <i32 1, i32 9, i32 17>
  ret <3 x float> %gathered
}

define <3 x float> @from_two(<16 x float> %x, <16 x float> %y) {
  %gathered = shufflevector <16 x float> %x, <16 x float> %y, <3 x i32> <i32 1, i32 2, i32 17>
  ret <3 x float> %gathered
}

define <8 x i8> @truncated(<8 x i32> %x, <8 x i8> %y, ptr %p) {
  %lane = extractelement <8 x i32> %x, i64 5
  store i32 %lane, ptr %p
  %byte = trunc i32 %lane to i8
  %all = insertelement <8 x i8> %y, i8 %byte, i64 0
  ret <8 x i8> %all
}
