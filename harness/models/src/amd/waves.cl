// AMDGPU's intrinsics on work-items, waves and cubes, as AMD's instruction set manuals describe
// them. Each sixteen lanes of a wave are a sub-group here, and do not see the others.

#define MODEL(name) model_amdgcn_##name
#define WAVE_SIZE (GENERATION < 10 ? 64 : 32)

#define REGISTER(name, function) \
  uint MODEL(name##_x)(void) { return function(0); } \
  uint MODEL(name##_y)(void) { return function(1); } \
  uint MODEL(name##_z)(void) { return function(2); }
REGISTER(workitem_id, get_local_id)
REGISTER(workgroup_id, get_group_id)

// The start of HSA's dispatch packet, as 16-bit and 32-bit fields, and the implicit arguments,
// which have the global offset from byte 40 on. Every work-item of a launch writes the same values.
static global union {
  ushort shorts[12];
  uint words[6];
} packet;
static global ulong implicit_arguments[8];

global void *MODEL(dispatch_ptr)(void) {
  packet.shorts[1] = get_work_dim();
  for (uint d = 0; d < 3; d++) {
    packet.shorts[2 + d] = get_enqueued_local_size(d);
    packet.words[3 + d] = get_global_size(d);
  }
  return &packet;
}

global void *MODEL(implicitarg_ptr)(void) {
  for (uint d = 0; d < 3; d++)
    implicit_arguments[5 + d] = get_global_offset(d);
  return implicit_arguments;
}

void MODEL(s_barrier)(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

// A wave's lanes run in step on the hardware. In the model they must wait for each other.
void MODEL(wave_barrier)(void) { sub_group_ballot(true); }

static uint lane(void) { return get_local_linear_id() % WAVE_SIZE; }

// mbcnt counts the bits of `mask` that stand for earlier lanes, in the low or the high half of the
// wave, and adds the count to `sum`.
uint MODEL(mbcnt_lo)(uint mask, uint sum) { return sum + popcount(mask & ((1UL << lane()) - 1)); }
uint MODEL(mbcnt_hi)(uint mask, uint sum) {
  return sum + popcount(mask & ((1UL << lane()) - 1) >> 32);
}

// The lanes outside this sub-group may vote on the hardware, so the ballot includes them.
ulong MODEL(ballot_i64)(bool vote) {
  uint first = lane() & 48;
  ulong others = ~0UL >> (64 - WAVE_SIZE) & ~(0xffffUL << first);
  return (ulong)sub_group_ballot(vote).x << first | others;
}
uint MODEL(ballot_i32)(bool vote) { return (uint)MODEL(ballot_i64)(vote); }

// Reads `word` from another lane. An inactive lane gives 0, and one outside this sub-group JUNK.
uint MODEL(ds_bpermute)(uint address, uint word) {
  uint source = address / 4 % WAVE_SIZE, active = sub_group_ballot(true).x;
  uint theirs = sub_group_shuffle(word, source % 16);
  return source / 16 != lane() / 16 ? JUNK : active >> source % 16 & 1 ? theirs : 0;
}

bool MODEL(is_shared)(generic void *p) { return to_local(p) != 0; }
bool MODEL(is_private)(generic void *p) { return to_private(p) != 0; }

// The cube instructions take the face from a direction's longest component. In a tie, z comes
// before y, and y before x.
#define BY_FACE(name, on_z, on_y, on_x) \
  float MODEL(name)(float x, float y, float z) { \
    return fabs(z) >= fabs(x) && fabs(z) >= fabs(y) ? (on_z) \
           : fabs(y) >= fabs(x)                     ? (on_y) \
                                                    : (on_x); \
  }
BY_FACE(cubeid, z < 0 ? 5.0f : 4.0f, y < 0 ? 3.0f : 2.0f, x < 0 ? 1.0f : 0.0f)
BY_FACE(cubesc, z < 0 ? -x : x, x, x < 0 ? z : -z)
BY_FACE(cubetc, -y, y < 0 ? -z : z, -y)
BY_FACE(cubema, 2 * z, 2 * y, 2 * x)
