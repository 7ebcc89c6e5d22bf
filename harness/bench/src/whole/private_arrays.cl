// Kernels that index a private array with a value that is known only at run time.

// The SHA-1 compression (FIPS 180-4) of one block for each work-item, with a circular schedule.
kernel void sha1_block(global uint *digests, global const uint *blocks) {
  int i = get_global_id(0);
  uint w[16], state[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  for (int t = 0; t < 16; t++)
    w[t] = blocks[16 * i + t];
  uint a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
  for (int t = 0; t < 80; t++) {
    if (t >= 16)
      w[t & 15] = rotate(w[(t - 3) & 15] ^ w[(t - 8) & 15] ^ w[(t - 14) & 15] ^ w[t & 15], 1u);
    uint mixed;
    if (t < 20)
      mixed = bitselect(d, c, b) + 0x5a827999;
    else if (t < 40)
      mixed = (b ^ c ^ d) + 0x6ed9eba1;
    else if (t < 60)
      mixed = bitselect(b, c, b ^ d) + 0x8f1bbcdc;
    else
      mixed = (b ^ c ^ d) + 0xca62c1d6;
    uint next = rotate(a, 5u) + mixed + e + w[t & 15];
    e = d;
    d = c;
    c = rotate(b, 30u);
    b = a;
    a = next;
  }
  uint added[5] = {a, b, c, d, e};
  for (int k = 0; k < 5; k++)
    digests[5 * i + k] = state[k] + added[k];
}

#define MOST_KEYS 32

// Sorts `count` keys for each work-item. A work-item's keys are a column of the matrix.
kernel void insertion_sort(global float *sorted, global const float *keys, int count) {
  int i = get_global_id(0), stride = get_global_size(0);
  float own[MOST_KEYS];
  for (int k = 0; k < count; k++) {
    float key = keys[k * stride + i];
    int place = k;
    while (place > 0 && own[place - 1] > key) {
      own[place] = own[place - 1];
      place--;
    }
    own[place] = key;
  }
  for (int k = 0; k < count; k++)
    sorted[k * stride + i] = own[k];
}

// The median of the 5 by 5 pixels around each pixel, by a selection sort that stops halfway.
kernel void median_filter(global uchar *out, global const uchar *in, int side) {
  int x = get_global_id(0), y = get_global_id(1), count = 0;
  uchar window[25];
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++)
      window[count++] = in[clamp(y + dy, 0, side - 1) * side + clamp(x + dx, 0, side - 1)];
  for (int i = 0; i <= 12; i++) {
    int least = i;
    for (int j = i + 1; j < 25; j++)
      if (window[j] < window[least])
        least = j;
    uchar displaced = window[i];
    window[i] = window[least];
    window[least] = displaced;
  }
  out[y * side + x] = window[12];
}

#define WORD 16

// The Levenshtein distance from each word to one query, with one row of the table at a time.
kernel void edit_distance(global int *distances, global const uchar *words, constant uchar *query,
                          int letters) {
  int i = get_global_id(0), row[WORD + 1];
  for (int k = 0; k <= letters; k++)
    row[k] = k;
  for (int j = 0; j < letters; j++) {
    int letter = words[i * WORD + j] & 3, diagonal = row[0];
    row[0] = j + 1;
    for (int k = 1; k <= letters; k++) {
      int replaced = diagonal + (letter != (query[k - 1] & 3));
      diagonal = row[k];
      row[k] = min(replaced, min(row[k], row[k - 1]) + 1);
    }
  }
  distances[i] = row[letters];
}
