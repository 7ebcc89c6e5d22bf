// Kernels with an atomic, a call of printf or a volatile access among ordinary arithmetic.

float damped_wave(float x) { return exp(-0.1f * x) * sin(x) + 0.25f * log(1 + x); }

// Evaluates a function, and counts the few results that exceed a limit.
kernel void count_outliers(global float *out, global const float *x, global uint *outliers) {
  int i = get_global_id(0);
  float y = damped_wave(x[i]);
  out[i] = y;
  if (y > 1.15f)
    atomic_inc(outliers);
}

#define BINS 256

// A histogram of bytes. Each work-group counts in local memory, and then adds to the total.
kernel void histogram(global uint *total, global const uchar *bytes, int count) {
  local uint bins[BINS];
  for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
    bins[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < count; i += get_global_size(0))
    atomic_inc(&bins[bytes[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
    atomic_add(&total[bin], bins[bin]);
}

// Evaluates a function, and reports arguments outside its domain. The benchmark's input has none.
kernel void checked_input(global float *out, global const float *x) {
  int i = get_global_id(0);
  if (x[i] < 0)
    printf("element %d is negative: %f\n", i, x[i]);
  out[i] = damped_wave(x[i]);
}

// Evaluates a function, unless the host has set a flag that cancels the work.
kernel void cancellable(global float *out, global const float *x, volatile global int *cancelled) {
  int i = get_global_id(0);
  if (*cancelled)
    return;
  out[i] = damped_wave(x[i]);
}
