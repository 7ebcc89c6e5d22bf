; RUN: nvptx64 retarget

define spir_kernel void @k(ptr %private, ptr addrspace(2) %constant, ptr addrspace(3) %local, target("spirv.Sampler") %s) {
  %a = addrspacecast ptr %private to ptr addrspace(4)
  %b = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  ret void
}
