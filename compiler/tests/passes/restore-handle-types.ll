; RUN: genisa internalize handles-to-pointers read-signatures images-to-builtins restore-handle-types

declare i32 @__clforge_igc_get_image_width(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))
define spir_kernel void @k(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image)
    !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"image2d_t"} !kernel_arg_base_type !{!"image2d_t"} {
  %width = call i32 @__clforge_igc_get_image_width(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image)
  store volatile i32 %width, ptr addrspace(1) null
  ret void
}
