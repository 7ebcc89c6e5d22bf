; The operations that are more than one `llvm.spv` intrinsic, or none.

declare <4 x float> @__spirv_BuiltInFragCoord() nounwind willreturn memory(none)

; The back end takes any dimension for a constant.
define spir_func i32 @__clg_group_id(i32 %d) {
  %x = call i32 @llvm.spv.group.id.i32(i32 0)
  %y = call i32 @llvm.spv.group.id.i32(i32 1)
  %z = call i32 @llvm.spv.group.id.i32(i32 2)
  %is_x = icmp eq i32 %d, 0
  %is_y = icmp eq i32 %d, 1
  %y_or_z = select i1 %is_y, i32 %y, i32 %z
  %chosen = select i1 %is_x, i32 %x, i32 %y_or_z
  ret i32 %chosen
}

@__clforge_exchange_memory = linkonce_odr addrspace(3) global [1024 x i64] undef

define spir_func ptr addrspace(3) @__clg_exchange_slots() {
  ret ptr addrspace(3) @__clforge_exchange_memory
}

define spir_func void @__clg_work_group_fence() {
  fence syncscope("workgroup") acq_rel
  ret void
}

define spir_func void @__clg_device_fence() {
  fence syncscope("device") acq_rel
  ret void
}

; Vulkan has no wider scope.
define spir_func void @__clg_system_fence() {
  fence syncscope("device") acq_rel
  ret void
}

define spir_func <4 x float> @__clg_pixel_position_float() {
  %position = call <4 x float> @__spirv_BuiltInFragCoord()
  ret <4 x float> %position
}
