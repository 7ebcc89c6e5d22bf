; RUN: x86-256 narrow-sub-groups
; SHOW: define | spir_func i32

declare spir_func i32 @_Z22get_sub_group_local_idv()
declare spir_func i32 @_Z20sub_group_reduce_addi(i32)

define spir_kernel void @narrow(ptr addrspace(1) %out) !intel_reqd_sub_group_size !0 {
  %id = call spir_func i32 @_Z22get_sub_group_local_idv()
  %sum = call spir_func i32 @_Z20sub_group_reduce_addi(i32 %id)
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @usual(ptr addrspace(1) %out) {
  %id = call spir_func i32 @_Z22get_sub_group_local_idv()
  store i32 %id, ptr addrspace(1) %out
  ret void
}

!0 = !{i32 4}
