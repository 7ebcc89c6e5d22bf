; RUN: genisa leave-to-igc

declare spir_func i32 @printf(ptr addrspace(2), ...)
declare spir_func void @__builtin_IB_va_erode_64x4()
