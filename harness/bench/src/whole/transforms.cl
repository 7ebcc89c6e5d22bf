// Steps of the transforms of signal processing.

// One radix-2 pass of Stockham's FFT, which joins pairs of transforms of length `span`.
kernel void fft_pass(global float2 *out, global const float2 *in, int span) {
  int i = get_global_id(0), k = i & (span - 1);
  float angle = -M_PI_F * k / span, cosine = cos(angle), sine = sin(angle);
  float2 even = in[i], odd = in[i + get_global_size(0)];
  float2 turned = (float2)(odd.x * cosine - odd.y * sine, odd.x * sine + odd.y * cosine);
  out[2 * i - k] = even + turned;
  out[2 * i - k + span] = even - turned;
}

// A separable transform of each block of 8 by 8 samples, such as JPEG's cosine transform.
kernel void block_transform(global float *out, global const float *in, constant float *basis,
                            int side) {
  local float block[8][8], rows_done[8][8];
  int x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * side + get_global_id(0);
  block[y][x] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int k = 0; k < 8; k++)
    sum += block[y][k] * basis[8 * k + x];
  rows_done[y][x] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (int k = 0; k < 8; k++)
    sum += basis[8 * k + y] * rows_done[k][x];
  out[i] = sum;
}
