// Kernels that copy structs to local memory, and loop over them behind a test of the local id.

typedef struct {
  float x, y, z, charge;
} Particle;

#define PER_CELL 100

// The screened force on each particle of a cell from the particles of the cells that follow it.
// A work-group handles one cell, and is larger than the cell.
kernel void cell_forces(global Particle *forces, global const Particle *particles, int neighbours) {
  local Particle home[PER_CELL], away[PER_CELL];
  int own = get_local_id(0), cell = get_group_id(0), cells = get_num_groups(0);
  Particle force = {0, 0, 0, 0};
  if (own < PER_CELL)
    home[own] = particles[cell * PER_CELL + own];
  for (int n = 0; n < neighbours; n++) {
    if (own < PER_CELL)
      away[own] = particles[(cell + n) % cells * PER_CELL + own];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < PER_CELL) {
      for (int j = 0; j < PER_CELL; j++) {
        float dx = home[own].x - away[j].x, dy = home[own].y - away[j].y;
        float dz = home[own].z - away[j].z;
        float potential = away[j].charge * exp(-0.5f * (dx * dx + dy * dy + dz * dz));
        force.x += potential * dx;
        force.y += potential * dy;
        force.z += potential * dz;
        force.charge += potential;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (own < PER_CELL)
    forces[cell * PER_CELL + own] = force;
}

typedef struct {
  float centre[2], reach[2], weight;
} Box;

// The total weight of the boxes that overlap each box. Tiles of boxes pass through local memory.
kernel void box_overlaps(global float *totals, global const Box *boxes, local Box *tile,
                         int count) {
  int i = get_global_id(0), own = get_local_id(0), size = get_local_size(0);
  Box box = boxes[min(i, count - 1)];
  float total = 0;
  for (int first = 0; first < count; first += size) {
    if (first + own < count)
      tile[own] = boxes[first + own];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < count) {
      for (int j = 0; j < min(size, count - first); j++) {
        Box other = tile[j];
        if (4 * fabs(box.centre[0] - other.centre[0]) < box.reach[0] + other.reach[0] &&
            4 * fabs(box.centre[1] - other.centre[1]) < box.reach[1] + other.reach[1])
          total += other.weight;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < count)
    totals[i] = total;
}
