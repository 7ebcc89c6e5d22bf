; The operations of the library's primitive/gpu.h, as AMDGPU's intrinsics. They suit waves of 32 lanes and of 64.

define i32 @__clg_local_id(i32 %d) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %chosen = call i32 @__clg_pick(i32 %d, i32 %x, i32 %y, i32 %z)
  ret i32 %chosen
}

define i32 @__clg_group_id(i32 %d) {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %chosen = call i32 @__clg_pick(i32 %d, i32 %x, i32 %y, i32 %z)
  ret i32 %chosen
}

; s_barrier orders no memory by itself.
define void @__clg_work_group_barrier() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

; A sub-group is sixteen lanes of a wave, so that it has the same work-items as on every other target.
define internal i32 @__clg_first_lane() {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %first = and i32 %lane, 48
  ret i32 %first
}

define i32 @__clg_ballot(i32 %lanes, i1 zeroext %vote) convergent {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  %first = call i32 @__clg_first_lane()
  %shift = zext i32 %first to i64
  %shifted = lshr i64 %votes, %shift
  %low = trunc i64 %shifted to i32
  %own = and i32 %low, %lanes
  ret i32 %own
}

define i32 @__clg_active_lanes() convergent {
  %lanes = call i32 @__clg_ballot(i32 65535, i1 true)
  ret i32 %lanes
}

define void @__clg_sub_group_barrier(i32 %lanes) convergent {
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.wave.barrier()
  fence syncscope("wavefront") acquire
  ret void
}

; ds_bpermute_b32 names a lane by four times its number.
define i32 @__clg_shuffle(i32 %lanes, i32 %word, i32 %from_lane) convergent {
  %first = call i32 @__clg_first_lane()
  %lane = or i32 %first, %from_lane
  %address = shl i32 %lane, 2
  %theirs = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %word)
  ret i32 %theirs
}

define void @__clg_work_group_fence() {
  fence syncscope("workgroup") seq_cst
  ret void
}

define void @__clg_device_fence() {
  fence syncscope("agent") seq_cst
  ret void
}

define void @__clg_system_fence() {
  fence seq_cst
  ret void
}

define zeroext i1 @__clg_is_local(ptr %p) {
  %is = call i1 @llvm.amdgcn.is.shared(ptr %p)
  ret i1 %is
}

define zeroext i1 @__clg_is_private(ptr %p) {
  %is = call i1 @llvm.amdgcn.is.private(ptr %p)
  ret i1 %is
}

define half @__clg_half_toward_zero(float %x) {
  %pair = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %x, float 0.0)
  %first = extractelement <2 x half> %pair, i32 0
  ret half %first
}
