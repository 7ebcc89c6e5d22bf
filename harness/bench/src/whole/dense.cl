// Dense linear algebra, with the access patterns that suit a GPU and some that suit nothing.

#define TILE 16

kernel void matrix_product(global float *product, global const float *a, global const float *b,
                           int side) {
  local float from_a[TILE][TILE], from_b[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < side; start += TILE) {
    from_a[y][x] = a[row * side + start + x];
    from_b[y][x] = b[(start + y) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++)
      sum += from_a[y][k] * from_b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  product[row * side + column] = sum;
}

// One step of Gaussian elimination. Dimension 0 counts rows, so neighbours in memory are neighbours
// in dimension 1.
kernel void eliminate(global float *next, global const float *a, global const float *factors,
                      int side, int pivot) {
  int row = get_global_id(0), column = get_global_id(1);
  if (row >= side || column >= side)
    return;
  float value = a[row * side + column];
  if (row > pivot && column >= pivot)
    value -= factors[row] * a[pivot * side + column];
  next[row * side + column] = value;
}

// A matrix product with no tiles, in which dimension 0 counts rows.
kernel void product_by_rows(global float *product, global const float *a, global const float *b,
                            int side) {
  int row = get_global_id(0), column = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < side; k++)
    sum += a[row * side + k] * b[k * side + column];
  product[row * side + column] = sum;
}

// The product of a matrix and its transpose. Neighbours read a row apart, and sum in memory.
kernel void gram_matrix(global float *gram, global const float *a, int rows, int columns) {
  int j = get_global_id(0), i = get_global_id(1);
  if (i < rows && j < rows) {
    gram[i * rows + j] = 0;
    for (int k = 0; k < columns; k++)
      gram[i * rows + j] += a[i * columns + k] * a[j * columns + k];
  }
}

// The product of a matrix and a vector, with a row for each work-item and the sum in memory.
kernel void matrix_vector(global float *y, global const float *a, global const float *x, int rows,
                          int columns) {
  int row = get_global_id(0);
  if (row < rows) {
    y[row] = 0;
    for (int k = 0; k < columns; k++)
      y[row] += a[row * columns + k] * x[k];
  }
}
