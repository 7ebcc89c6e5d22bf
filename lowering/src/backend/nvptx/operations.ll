; The operations of the library's primitive/gpu.h, as NVVM intrinsics.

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

define <4 x float> @__clg_filter(i64 %texture, i1 zeroext %is_volume, float %x, float %y, float %z, i32 %layer) {
  br i1 %is_volume, label %volume, label %layered
volume:
  %a = call { float, float, float, float } @llvm.nvvm.tex.unified.3d.v4f32.f32(i64 %texture, float %x, float %y, float %z)
  br label %done
layered:
  %b = call { float, float, float, float } @llvm.nvvm.tex.unified.2d.array.v4f32.f32(i64 %texture, i32 %layer, float %x, float %y)
  br label %done
done:
  %all = phi { float, float, float, float } [%a, %volume], [%b, %layered]
  %channel0 = extractvalue { float, float, float, float } %all, 0
  %channel1 = extractvalue { float, float, float, float } %all, 1
  %channel2 = extractvalue { float, float, float, float } %all, 2
  %channel3 = extractvalue { float, float, float, float } %all, 3
  %color0 = insertelement <4 x float> poison, float %channel0, i32 0
  %color1 = insertelement <4 x float> %color0, float %channel1, i32 1
  %color2 = insertelement <4 x float> %color1, float %channel2, i32 2
  %color3 = insertelement <4 x float> %color2, float %channel3, i32 3
  ret <4 x float> %color3
}
