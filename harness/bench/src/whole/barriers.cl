// Kernels with many barriers, and little work between them.

// The sum of each work-group.
kernel void reduction(global float *sums, global const float *x, local float *partial) {
  int own = get_local_id(0);
  partial[own] = x[get_global_id(0)];
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < step)
      partial[own] += partial[own + step];
  }
  if (own == 0)
    sums[get_group_id(0)] = partial[0];
}

#define GROUP 256

// The inclusive prefix sums of each work-group, by Hillis and Steele's doubling steps.
kernel void scan_by_doubling(global int *sums, global const int *x) {
  local int partial[GROUP];
  int own = get_local_id(0);
  partial[own] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = 1; offset < GROUP; offset *= 2) {
    int earlier = own >= offset ? partial[own - offset] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    partial[own] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  sums[get_global_id(0)] = partial[own];
}

// The exclusive prefix sums of two elements for each work-item, by Blelloch's two sweeps of a tree.
kernel void scan_by_tree(global int *sums, global const int *x, local int *tree) {
  int own = get_local_id(0), size = 2 * get_local_size(0), first = 2 * get_global_id(0), span = 1;
  tree[2 * own] = x[first];
  tree[2 * own + 1] = x[first + 1];
  for (int active = size / 2; active > 0; active /= 2, span *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < active)
      tree[span * (2 * own + 2) - 1] += tree[span * (2 * own + 1) - 1];
  }
  if (own == 0)
    tree[size - 1] = 0;
  for (int active = 1; active < size; active *= 2) {
    span /= 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < active) {
      int left = span * (2 * own + 1) - 1, right = left + span, carried = tree[left];
      tree[left] = tree[right];
      tree[right] += carried;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sums[first] = tree[2 * own];
  sums[first + 1] = tree[2 * own + 1];
}

// Sorts the keys of each work-group.
kernel void bitonic_sort(global uint *sorted, global const uint *keys) {
  local uint shared[GROUP];
  int own = get_local_id(0);
  shared[own] = keys[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int run = 2; run <= GROUP; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
      int partner = own ^ gap;
      if (partner > own) {
        uint low = shared[own], high = shared[partner];
        if ((low > high) == ((own & run) == 0)) {
          shared[own] = high;
          shared[partner] = low;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  sorted[get_global_id(0)] = shared[own];
}

#define TILE 16

// Transposes through a tile, whose extra column keeps a GPU's memory banks from conflicting.
kernel void transpose(global float *out, global const float *in, int side) {
  local float tile[TILE][TILE + 1];
  int x = get_local_id(0), y = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[y][x] = in[(top + y) * side + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * side + top + x] = tile[x][y];
}
