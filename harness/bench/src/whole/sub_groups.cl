// Kernels that call the collective functions of sub-groups. No result depends on their size.

#define GROUP 128

// The dot product of each work-group's elements.
kernel void sub_group_dot(global int *products, global const int *x, global const int *y) {
  local int partial[GROUP];
  int i = get_global_id(0), sum = sub_group_reduce_add(x[i] * y[i]);
  if (get_sub_group_local_id() == 0)
    partial[get_sub_group_id()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    for (uint k = 1; k < get_num_sub_groups(); k++)
      sum += partial[k];
    products[get_group_id(0)] = sum;
  }
}

// The inclusive prefix sums of each work-group.
kernel void sub_group_prefix(global int *sums, global const int *x) {
  local int totals[GROUP];
  int i = get_global_id(0), sum = sub_group_scan_inclusive_add(x[i]);
  if (get_sub_group_local_id() == get_sub_group_size() - 1)
    totals[get_sub_group_id()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = 0; k < get_sub_group_id(); k++)
    sum += totals[k];
  sums[i] = sum;
}
