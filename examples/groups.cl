// For each work-item: the sum over its work-group, and a sum over the work-items of its sub-group
// that take the same branch.
#define MAX_SUB_GROUPS 16

kernel void sums(global const int *in, global int *of_group, global int *of_branch) {
  local int partial[MAX_SUB_GROUPS];
  size_t i = get_global_id(0);
  int x = in[i];
  if (x % 2 == 0)
    of_branch[i] = sub_group_non_uniform_reduce_add(x);
  else
    of_branch[i] = sub_group_non_uniform_reduce_add(x);

  int sum = sub_group_reduce_add(x);
  if (get_sub_group_local_id() == 0)
    partial[get_sub_group_id()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  of_group[i] = 0;
  for (uint k = 0; k < get_num_sub_groups(); k++)
    of_group[i] += partial[k];
}
