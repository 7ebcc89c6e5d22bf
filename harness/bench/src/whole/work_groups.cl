// Kernels that call the collective functions of work-groups.

// The softmax of each work-group's elements.
kernel void softmax(global float *out, global const float *x) {
  int i = get_global_id(0);
  float weight = exp(x[i] - work_group_reduce_max(x[i]));
  out[i] = weight / work_group_reduce_add(weight);
}

// Moves each work-group's odd keys in front of its even keys, as one pass of a radix sort does.
kernel void split_by_bit(global uint *out, global const uint *keys) {
  int own = get_local_id(0), size = get_local_size(0);
  uint key = keys[get_global_id(0)];
  int is_odd = key & 1, odd_before = work_group_scan_exclusive_add(is_odd);
  int odd = work_group_broadcast(odd_before + is_odd, size - 1);
  out[get_group_id(0) * size + (is_odd ? odd_before : odd + own - odd_before)] = key;
}
