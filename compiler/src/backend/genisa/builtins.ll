; The operations that IGC must see as its own builtins. Those for a volume pass all three coordinates as they are, so
; they serve every type of image.

declare i32 @__builtin_IB_get_local_id_x() memory(none) nounwind willreturn
declare i32 @__builtin_IB_get_local_id_y() memory(none) nounwind willreturn
declare i32 @__builtin_IB_get_local_id_z() memory(none) nounwind willreturn
declare i32 @__builtin_IB_get_work_dim() memory(none) nounwind willreturn
declare i32 @__builtin_IB_get_group_id(i32) memory(none) nounwind willreturn
declare i32 @__builtin_IB_get_global_offset(i32) memory(none) nounwind willreturn
declare i32 @__builtin_IB_get_global_size(i32) memory(none) nounwind willreturn
declare i32 @__builtin_IB_get_local_size(i32) memory(none) nounwind willreturn
declare i32 @__builtin_IB_get_enqueued_local_size(i32) memory(none) nounwind willreturn
declare i32 @__builtin_IB_get_image_num_samples(i32) memory(none) nounwind willreturn
declare void @__builtin_IB_write_3d_ui(i32, <4 x i32>, <4 x i32>, i32)
declare <4 x float> @__builtin_IB_OCL_2darr_ldmcs(i32, <4 x i32>)
declare <4 x i32> @__builtin_IB_OCL_2darr_ld2dmsui(i32, <4 x i32>, i32, <4 x float>)
declare void @__builtin_IB_memfence(i1, i1, i1, i1, i1, i1, i1) convergent nounwind
declare void @__builtin_IB_thread_group_barrier() convergent nounwind

; IGC needs these four for the lock with which it makes 64-bit atomics in local memory, and crashes if a module has
; declared their intrinsics.
define void @through.memoryfence(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e, i1 %f, i1 %g) convergent {
  call void @__builtin_IB_memfence(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e, i1 %f, i1 %g)
  ret void
}

define void @through.threadgroupbarrier() convergent {
  call void @__builtin_IB_thread_group_barrier()
  ret void
}

define i32 @through.icmpxchgatomicraw.i32.p3i32.i32(ptr addrspace(3) %p, i32 %address, i32 %expected, i32 %x) {
  %pair = cmpxchg ptr addrspace(3) %p, i32 %expected, i32 %x monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}

define i32 @through.intatomicraw.i32.p3i32.i32(ptr addrspace(3) %p, i32 %address, i32 %x, i32 %code) {
  switch i32 %code, label %add [
    i32 1, label %sub
    i32 6, label %xchg
    i32 8, label %and
    i32 9, label %or
    i32 10, label %xor
    i32 11, label %min
    i32 12, label %max
    i32 13, label %umax
    i32 14, label %umin
  ]
add:
  %before.add = atomicrmw add ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %before.add
sub:
  %before.sub = atomicrmw sub ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %before.sub
xchg:
  %before.xchg = atomicrmw xchg ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %before.xchg
and:
  %before.and = atomicrmw and ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %before.and
or:
  %before.or = atomicrmw or ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %before.or
xor:
  %before.xor = atomicrmw xor ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %before.xor
min:
  %before.min = atomicrmw min ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %before.min
max:
  %before.max = atomicrmw max ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %before.max
umax:
  %before.umax = atomicrmw umax ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %before.umax
umin:
  %before.umin = atomicrmw umin ptr addrspace(3) %p, i32 %x monotonic
  ret i32 %before.umin
}

define internal i16 @narrow(ptr %builtin) alwaysinline {
  %id = call i32 %builtin()
  %short = trunc i32 %id to i16
  ret i16 %short
}

define i16 @through.getLocalID.X() {
  %id = call i16 @narrow(ptr @__builtin_IB_get_local_id_x)
  ret i16 %id
}

define i16 @through.getLocalID.Y() {
  %id = call i16 @narrow(ptr @__builtin_IB_get_local_id_y)
  ret i16 %id
}

define i16 @through.getLocalID.Z() {
  %id = call i16 @narrow(ptr @__builtin_IB_get_local_id_z)
  ret i16 %id
}

define i32 @through.getWorkDim.i32() {
  %count = call i32 @__builtin_IB_get_work_dim()
  ret i32 %count
}

define internal <3 x i32> @each_dimension(ptr %builtin) alwaysinline {
  %x = call i32 %builtin(i32 0)
  %y = call i32 %builtin(i32 1)
  %z = call i32 %builtin(i32 2)
  %one = insertelement <3 x i32> zeroinitializer, i32 %x, i32 0
  %two = insertelement <3 x i32> %one, i32 %y, i32 1
  %all = insertelement <3 x i32> %two, i32 %z, i32 2
  ret <3 x i32> %all
}

define <3 x i32> @through.getGlobalSize.v3i32() {
  %all = call <3 x i32> @each_dimension(ptr @__builtin_IB_get_global_size)
  ret <3 x i32> %all
}

define <3 x i32> @through.getLocalSize.v3i32() {
  %all = call <3 x i32> @each_dimension(ptr @__builtin_IB_get_local_size)
  ret <3 x i32> %all
}

define <3 x i32> @through.getEnqueuedLocalSize.v3i32() {
  %all = call <3 x i32> @each_dimension(ptr @__builtin_IB_get_enqueued_local_size)
  ret <3 x i32> %all
}

define <8 x i32> @through.getPayloadHeader.v8i32() {
  %all = call <3 x i32> @each_dimension(ptr @__builtin_IB_get_global_offset)
  %header = shufflevector <3 x i32> %all, <3 x i32> zeroinitializer,
                          <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 3, i32 3, i32 3, i32 3>
  ret <8 x i32> %header
}

define <8 x i32> @through.getR0.v8i32() {
  %all = call <3 x i32> @each_dimension(ptr @__builtin_IB_get_group_id)
  %r0 = shufflevector <3 x i32> %all, <3 x i32> zeroinitializer,
                      <8 x i32> <i32 3, i32 0, i32 3, i32 3, i32 3, i32 3, i32 1, i32 2>
  ret <8 x i32> %r0
}

define <4 x i32> @through.sampleinfoptr(i32 %image) {
  %count = call i32 @__builtin_IB_get_image_num_samples(i32 %image)
  %info = insertelement <4 x i32> zeroinitializer, i32 %count, i32 0
  ret <4 x i32> %info
}

define internal <4 x i32> @ints(i32 %x, i32 %y, i32 %z) alwaysinline {
  %one = insertelement <4 x i32> zeroinitializer, i32 %x, i32 0
  %two = insertelement <4 x i32> %one, i32 %y, i32 1
  %all = insertelement <4 x i32> %two, i32 %z, i32 2
  ret <4 x i32> %all
}

define internal <4 x float> @floats(float %x, float %y, float %z) alwaysinline {
  %one = insertelement <4 x float> zeroinitializer, float %x, i32 0
  %two = insertelement <4 x float> %one, float %y, i32 1
  %all = insertelement <4 x float> %two, float %z, i32 2
  ret <4 x float> %all
}

define void @through.typedwrite(i32 %image, i32 %x, i32 %y, i32 %z, i32 %level,
                                float %r, float %g, float %b, float %a) {
  %at = call <4 x i32> @ints(i32 %x, i32 %y, i32 %z)
  %rgb = call <4 x float> @floats(float %r, float %g, float %b)
  %color = insertelement <4 x float> %rgb, float %a, i32 3
  %bits = bitcast <4 x float> %color to <4 x i32>
  call void @__builtin_IB_write_3d_ui(i32 %image, <4 x i32> %at, <4 x i32> %bits, i32 %level)
  ret void
}

define <4 x float> @through.ldmcsptr.v4f32.i32(i32 %x, i32 %y, i32 %z, i32, i32 %image, i32, i32, i32) {
  %at = call <4 x i32> @ints(i32 %x, i32 %y, i32 %z)
  %mcs = call <4 x float> @__builtin_IB_OCL_2darr_ldmcs(i32 %image, <4 x i32> %at)
  ret <4 x float> %mcs
}
