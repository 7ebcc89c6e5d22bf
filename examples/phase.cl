// Computes four oscillators in each work-item.
kernel void phase(global float4 *out, global const float4 *time, float4 frequency) {
  size_t i = get_global_id(0);
  out[i] = sin(time[i] * frequency) / 2;
}
