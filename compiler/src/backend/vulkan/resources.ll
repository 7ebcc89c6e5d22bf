; What any module may have. resources.rs adds the rest.

@launch.name = private constant [7 x i8] c"launch\00"
@values = external hidden addrspace(13) externally_initialized global <{ [32 x i32] }>

; BuiltIn FragCoord.
@position = external hidden addrspace(7) externally_initialized constant <4 x float>, !spirv.Decorations !{!{i32 11, i32 15}}

define <4 x float> @__spirv_BuiltInFragCoord() {
  %position = load <4 x float>, ptr addrspace(7) @position
  ret <4 x float> %position
}
