// Kernels whose addresses or trip counts depend on the data.

// The product of a vector and a sparse matrix in compressed rows (CSR).
kernel void sparse_product(global float *y, global const int *starts, global const int *columns,
                           global const float *values, global const float *x) {
  int row = get_global_id(0);
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; k++)
    sum += values[k] * x[columns[k]];
  y[row] = sum;
}

// The index of the first element of an ascending table that is not less than each key.
kernel void binary_search(global int *places, global const int *table, global const int *keys,
                          int count) {
  int key = keys[get_global_id(0)], low = 0, high = count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (table[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  places[get_global_id(0)] = low;
}

// The assignment step of k-means. The features of one point are neighbours in memory.
kernel void nearest_centre(global int *labels, global const float *points,
                           global const float *centres, int clusters, int features) {
  int i = get_global_id(0), label = 0;
  float least = MAXFLOAT;
  for (int c = 0; c < clusters; c++) {
    float squared = 0;
    for (int f = 0; f < features; f++) {
      float d = points[i * features + f] - centres[c * features + f];
      squared += d * d;
    }
    if (squared < least) {
      least = squared;
      label = c;
    }
  }
  labels[i] = label;
}

// The length of the match between a pattern and a text at each place, in an alphabet of four.
kernel void match_lengths(global uchar *lengths, global const uchar *text, constant uchar *pattern,
                          int letters) {
  int i = get_global_id(0), n = 0;
  while (n < letters && (text[i + n] & 3) == (pattern[n] & 3))
    n++;
  lengths[i] = n;
}
