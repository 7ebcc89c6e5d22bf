; RUN: genisa --emit-ir internalize handles-to-pointers read-signatures bind-images

declare void @__clforge_igc_ldptr.v4f32(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))
define spir_kernel void @k(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image)
    !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"image2d_t"} !kernel_arg_base_type !{!"image2d_t"} {
  call void @__clforge_igc_ldptr.v4f32(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image)
  ret void
}
