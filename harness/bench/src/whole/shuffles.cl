// A kernel that needs cl_khr_subgroup_shuffle. Its result does not depend on a sub-group's size.

// The greatest element of each row. A sub-group takes a row at a time, and ends with a butterfly.
kernel void row_maxima(global float *maxima, global const float *matrix, int rows_per_group,
                       int columns) {
  int lane = get_sub_group_local_id(), lanes = get_sub_group_size();
  for (int k = get_sub_group_id(); k < rows_per_group; k += get_num_sub_groups()) {
    int row = get_group_id(0) * rows_per_group + k;
    float greatest = -INFINITY;
    for (int column = lane; column < columns; column += lanes)
      greatest = fmax(greatest, matrix[row * columns + column]);
    for (int gap = lanes / 2; gap > 0; gap /= 2)
      greatest = fmax(greatest, sub_group_shuffle_xor(greatest, gap));
    if (lane == 0)
      maxima[row] = greatest;
  }
}
