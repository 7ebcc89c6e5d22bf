; RUN: gfx1100 retarget

define spir_kernel void @k(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, ptr addrspace(1) %global, ptr addrspace(3) %local) {
  ret void
}
