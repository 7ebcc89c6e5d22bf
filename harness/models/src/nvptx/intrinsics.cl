// NVVM's intrinsics, as the PTX ISA describes their instructions. A thread is a work-item here. The
// two halves of a warp are two sub-groups, which never run together: independent thread scheduling
// allows that.
#define MODEL(name) model_nvvm_##name

#define REGISTER(name, function) \
  uint MODEL(read_ptx_sreg_##name##_x)(void) { return function(0); } \
  uint MODEL(read_ptx_sreg_##name##_y)(void) { return function(1); } \
  uint MODEL(read_ptx_sreg_##name##_z)(void) { return function(2); }
REGISTER(tid, get_local_id)
REGISTER(ntid, get_local_size)
REGISTER(ctaid, get_group_id)

static uint lane(void) { return get_local_linear_id() % 32; }

uint MODEL(read_ptx_sreg_laneid)(void) { return lane(); }

void MODEL(barrier_cta_sync_aligned_all)(uint resource) {
  if (resource > 15)
    __builtin_trap();
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// A bit for each thread of this half that has come here and votes so.
static uint voters(bool vote) { return sub_group_ballot(vote).x << (lane() & 16); }

// The same, for an instruction with a mask of members. A thread must be among those that it names,
// and one in the other half would never come.
static uint members(uint mask, bool vote) {
  if ((mask >> lane() & 1) == 0 || (mask >> (~lane() & 16) & 0xffff) != 0)
    __builtin_trap();
  return voters(vote) & mask;
}

// The other half may be active too, so it is said to be.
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

// To an integer, cvt saturates. NaN gives 0, but the top bit alone if either type has 64 bits.
#define TO_INTEGER(name, From, To, mode) \
  To MODEL(name)(From x) { \
    bool is_wide = sizeof(From) == 8 || sizeof(To) == 8; \
    return x != x && is_wide ? (To)(1UL << (8 * sizeof(To) - 1)) : convert_##To##_sat_##mode(x); \
  }
#define TO_REAL(name, From, To, mode) \
  To MODEL(name)(From x) { return convert_##To##_##mode(x); }
#define CVT(kind, name, From, To) \
  kind(name##_rn, From, To, rte) kind(name##_rz, From, To, rtz) kind(name##_rp, From, To, rtp) \
      kind(name##_rm, From, To, rtn)
#define CVTS(real, Real, integer, Integer) \
  CVT(TO_INTEGER, real##2##integer, Real, Integer) CVT(TO_REAL, integer##2##real, Integer, Real)
CVTS(f, float, i, int)
CVTS(f, float, ui, uint)
CVTS(f, float, ll, long)
CVTS(f, float, ull, ulong)
CVTS(d, double, i, int)
CVTS(d, double, ui, uint)
CVTS(d, double, ll, long)
CVTS(d, double, ull, ulong)
CVT(TO_REAL, d2f, double, float)

static double flushed(float x) { return fabs(x) < FLT_MIN ? copysign(0.0f, x) : x; }

// The operations that name their rounding, which the shipped library has in place of LLVM's own.
#define ROUNDED_TO_NEAREST(name, operator) \
  float MODEL(name##_rn_f)(float a, float b) { return a operator b; } \
  double MODEL(name##_rn_d)(double a, double b) { return a operator b; }
ROUNDED_TO_NEAREST(add, +)
ROUNDED_TO_NEAREST(mul, *)
ROUNDED_TO_NEAREST(div, /)

// Only their errors are specified, so the models are within those and no more like them.
float MODEL(rsqrt_approx_ftz_f)(float x) { return (float)(1 / sqrt(flushed(x))); }
float MODEL(rcp_approx_ftz_f)(float x) { return (float)flushed((float)(1 / flushed(x))); }
