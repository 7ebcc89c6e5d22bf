// NVVM's intrinsics on threads and warps, as the PTX ISA describes their instructions. A thread is
// a work-item here. The two halves of a warp are two sub-groups, which never run together:
// independent thread scheduling allows that.
#define MODEL(name) model_nvvm_##name

#define REGISTER(name, function) \
  uint MODEL(read_ptx_sreg_##name##_x)(void) { return function(0); } \
  uint MODEL(read_ptx_sreg_##name##_y)(void) { return function(1); } \
  uint MODEL(read_ptx_sreg_##name##_z)(void) { return function(2); }
REGISTER(tid, get_local_id)
REGISTER(ntid, get_local_size)
REGISTER(ctaid, get_group_id)
REGISTER(nctaid, get_num_groups)

static uint lane(void) { return get_local_linear_id() % 32; }

uint MODEL(read_ptx_sreg_laneid)(void) { return lane(); }

void MODEL(barrier_cta_sync_aligned_all)(uint resource) {
  if (resource > 15)
    __builtin_trap();
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// Returns a bit for each active thread in this half of the warp whose vote is true.
static uint voters(bool vote) { return sub_group_ballot(vote).x << (lane() & 16); }

// Returns the votes for an instruction that has a member mask. The mask must name the calling
// thread. It must name no thread in the other half of the warp, which would never arrive.
static uint members(uint mask, bool vote) {
  if ((mask >> lane() & 1) == 0 || (mask >> (~lane() & 16) & 0xffff) != 0)
    __builtin_trap();
  return voters(vote) & mask;
}

// The other half of the warp may be active on the hardware, so the mask includes it.
uint MODEL(activemask)(void) { return voters(true) | 0xffffU << (~lane() & 16); }

void MODEL(bar_warp_sync)(uint mask) { members(mask, true); }

uint MODEL(vote_ballot_sync)(uint mask, bool vote) { return members(mask, vote); }

uint MODEL(shfl_sync_idx_i32)(uint mask, uint a, uint b, uint c) {
  uint present = members(mask, true);
  uint segment = c >> 8 & 31;
  uint last = (lane() & segment) | (c & 31 & ~segment);
  uint source = (lane() & segment) | (b & 31 & ~segment);
  source = source <= last ? source : lane();
  uint theirs = sub_group_shuffle(a, source % 16);
  return present >> source & 1 ? theirs : JUNK;
}

#define MEMBAR(level, scope) \
  void MODEL(membar_##level)(void) { \
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, \
                           scope); \
  }
MEMBAR(cta, memory_scope_work_group)
MEMBAR(gl, memory_scope_device)
MEMBAR(sys, memory_scope_all_svm_devices)

bool MODEL(isspacep_shared)(generic void *p) { return to_local(p) != 0; }
bool MODEL(isspacep_local)(generic void *p) { return to_private(p) != 0; }
