// Kernels in double precision.

// Solves Kepler's equation for the eccentric anomaly, by Newton's method.
kernel void kepler(global double *anomalies, global const double *means,
                   global const double *eccentricities) {
  int i = get_global_id(0);
  double mean = means[i], e = eccentricities[i], anomaly = mean, change = 1;
  for (int k = 0; k < 20 && fabs(change) > 1e-12; k++) {
    change = (anomaly - e * sin(anomaly) - mean) / (1 - e * cos(anomaly));
    anomaly -= change;
  }
  anomalies[i] = anomaly;
}

// The softened Lennard-Jones energy of each atom, over its list of neighbours and within a cut-off.
kernel void pair_energy(global double *energies, global const double4 *atoms,
                        global const int *neighbours, int count) {
  int i = get_global_id(0), stride = get_global_size(0);
  double4 own = atoms[i];
  double energy = 0;
  for (int k = 0; k < count; k++) {
    double4 d = atoms[neighbours[k * stride + i]] - own;
    double squared = d.x * d.x + d.y * d.y + d.z * d.z + 0.8;
    if (squared < 9) {
      double sixth = 1 / (squared * squared * squared);
      energy += 4 * sixth * (sixth - 1);
    }
  }
  energies[i] = energy;
}
