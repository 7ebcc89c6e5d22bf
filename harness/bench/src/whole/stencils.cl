// Kernels that combine each cell of a grid with its neighbours.

// One explicit step of the heat equation, whose boundary stays fixed.
kernel void heat_step(global float *next, global const float *now, int side) {
  int x = get_global_id(0), y = get_global_id(1), i = y * side + x;
  if (x == 0 || y == 0 || x == side - 1 || y == side - 1)
    next[i] = now[i];
  else
    next[i] = 0.2f * (now[i] + now[i - 1] + now[i + 1] + now[i - side] + now[i + side]);
}

// One generation of Conway's Life on a torus. A cell is alive if its lowest bit is set.
kernel void life_step(global uchar *next, global const uchar *now, int side) {
  int x = get_global_id(0), y = get_global_id(1), alive = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      alive += now[(y + dy + side) % side * side + (x + dx + side) % side] & 1;
  next[y * side + x] = alive == 3 || (alive == 4 && (now[y * side + x] & 1));
}

// The seven-point Laplacian of a cube, whose faces are insulated.
kernel void laplacian_3d(global float *out, global const float *in, int side) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  int plane = side * side, i = z * plane + y * side + x;
  float along_x = in[x > 0 ? i - 1 : i] + in[x < side - 1 ? i + 1 : i];
  float along_y = in[y > 0 ? i - side : i] + in[y < side - 1 ? i + side : i];
  float along_z = in[z > 0 ? i - plane : i] + in[z < side - 1 ? i + plane : i];
  out[i] = along_x + along_y + along_z - 6 * in[i];
}

// A convolution whose radius is an argument. The input is zero outside the grid.
kernel void convolution(global float *out, global const float *in, constant float *weights,
                        int side, int radius) {
  int x = get_global_id(0), y = get_global_id(1), tap = 0;
  float sum = 0;
  for (int row = y - radius; row <= y + radius; row++)
    for (int column = x - radius; column <= x + radius; column++, tap++)
      if (row >= 0 && row < side && column >= 0 && column < side)
        sum += weights[tap] * in[row * side + column];
  out[y * side + x] = sum;
}
