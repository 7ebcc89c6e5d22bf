// A damped wave, eight samples for each work-item.
kernel void wave(global const float *time, global float *height) {
  size_t i = get_global_id(0);
  float8 t = vload8(i, time);
  vstore8(exp(-t) * sin(4 * t), i, height);
}
