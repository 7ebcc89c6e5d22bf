; RUN: genisa --emit-ir internalize handles-to-pointers read-signatures bind-images

declare void @__clforge_igc_ldptr.v4f32(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))
declare target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) @choose()
define spir_kernel void @k() {
  %image = call target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) @choose()
  call void @__clforge_igc_ldptr.v4f32(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image)
  ret void
}
