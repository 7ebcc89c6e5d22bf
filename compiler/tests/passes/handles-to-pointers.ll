; RUN: genisa handles-to-pointers

define spir_kernel void @k(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, target("spirv.Sampler") %sampler, ptr addrspace(3) %tile) {
  ret void
}
