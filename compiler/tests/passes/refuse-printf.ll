; RUN: vulkan refuse-printf

declare spir_func i32 @printf(ptr addrspace(2), ...)
