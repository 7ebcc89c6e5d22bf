; The operations of the library's group/gpu.h, as NVVM intrinsics.

define internal i32 @__clg_pick(i32 %d, i32 %x, i32 %y, i32 %z) {
  %is_x = icmp eq i32 %d, 0
  %is_y = icmp eq i32 %d, 1
  %y_or_z = select i1 %is_y, i32 %y, i32 %z
  %chosen = select i1 %is_x, i32 %x, i32 %y_or_z
  ret i32 %chosen
}

define i32 @__clg_local_id(i32 %d) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  %chosen = call i32 @__clg_pick(i32 %d, i32 %x, i32 %y, i32 %z)
  ret i32 %chosen
}

define i32 @__clg_local_size(i32 %d) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
  %chosen = call i32 @__clg_pick(i32 %d, i32 %x, i32 %y, i32 %z)
  ret i32 %chosen
}

define i32 @__clg_group_id(i32 %d) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()
  %chosen = call i32 @__clg_pick(i32 %d, i32 %x, i32 %y, i32 %z)
  ret i32 %chosen
}

define void @__clg_work_group_barrier() convergent {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

@__clforge_mailbox_memory = linkonce_odr addrspace(3) global [1024 x i64] undef

define ptr addrspace(3) @__clg_mailboxes() {
  ret ptr addrspace(3) @__clforge_mailbox_memory
}

; A sub-group is half a warp, so that it has the same work-items as on every other target.
define internal i32 @__clg_first_lane() {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %first = and i32 %lane, 16
  ret i32 %first
}

define internal i32 @__clg_to_warp(i32 %lanes) {
  %first = call i32 @__clg_first_lane()
  %mask = shl i32 %lanes, %first
  ret i32 %mask
}

define internal i32 @__clg_from_warp(i32 %mask) {
  %first = call i32 @__clg_first_lane()
  %shifted = lshr i32 %mask, %first
  %lanes = and i32 %shifted, 65535
  ret i32 %lanes
}

define i32 @__clg_active_lanes() convergent {
  %mask = call i32 @llvm.nvvm.activemask()
  %lanes = call i32 @__clg_from_warp(i32 %mask)
  ret i32 %lanes
}

define void @__clg_sub_group_barrier(i32 %lanes) convergent {
  %mask = call i32 @__clg_to_warp(i32 %lanes)
  call void @llvm.nvvm.bar.warp.sync(i32 %mask)
  ret void
}

; PTX ISA, "shfl.sync": 0x101f divides the warp into segments of 16.
define i32 @__clg_shuffle(i32 %lanes, i32 %word, i32 %from_lane) convergent {
  %mask = call i32 @__clg_to_warp(i32 %lanes)
  %theirs = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %mask, i32 %word, i32 %from_lane, i32 u0x101f)
  ret i32 %theirs
}

define i32 @__clg_ballot(i32 %lanes, i1 zeroext %vote) convergent {
  %mask = call i32 @__clg_to_warp(i32 %lanes)
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 %mask, i1 %vote)
  %own = call i32 @__clg_from_warp(i32 %votes)
  ret i32 %own
}

define void @__clg_work_group_fence() {
  call void @llvm.nvvm.membar.cta()
  ret void
}

define void @__clg_device_fence() {
  call void @llvm.nvvm.membar.gl()
  ret void
}

define void @__clg_system_fence() {
  call void @llvm.nvvm.membar.sys()
  ret void
}

define zeroext i1 @__clg_is_local(ptr %p) {
  %is = call i1 @llvm.nvvm.isspacep.shared(ptr %p)
  ret i1 %is
}

define zeroext i1 @__clg_is_private(ptr %p) {
  %is = call i1 @llvm.nvvm.isspacep.local(ptr %p)
  ret i1 %is
}
