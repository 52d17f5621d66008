// Work that a device may do thread by thread, or with permutes, for the device and the host alike.
#pragma once

#ifdef __CUDA_ARCH__
#define FAR_FUNCTION __device__ inline
#else
#define FAR_FUNCTION inline
#endif

/// Lanes are `step / 16` elements apart, and every seventh is `jitter` further on.
FAR_FUNCTION int resampled_index(int i, int origin, int step, int jitter) {
  return origin + i * step / 16 + (i % 7 == 3 ? jitter : 0);
}

constexpr int record_fields = 12;

/// Each field is read after the one before is written, so an overlap shows.
FAR_FUNCTION void update_record(const int* from, int* to) {
  for (int i = 0; i < record_fields; ++i) to[i] = 2 * from[i] + i;
}

/// `copies` may be `rows` itself, or a little ahead of it. A row is followed by one spare element.
FAR_FUNCTION void walk_long_row(const int* rows, int* copies, int thread, int width, int* results) {
  const int first = thread * (width + 1);
  int sum = 0, most = -1, digest = 0;
  for (int i = 0; i < width; ++i) sum += rows[first + i];
  for (int i = first; i < first + width - thread % 40; ++i) most = rows[i] > most ? rows[i] : most;
  for (int i = 0; i < width - thread % 40; ++i) digest = (digest * 3 + rows[first + i]) & 0xffff;
  for (int i = 0; i < width; ++i) copies[first + i] = rows[first + i] + sum;
  for (int i = 0; i < width; ++i) {
    if (rows[first + i] % 3 == 0) copies[first + i] = rows[first + width - 1 - i] / 2;
  }
  for (int i = 1; i < width; ++i)
    copies[first + i] = (copies[first + i - 1] + rows[first + i]) & 0xffff;
  for (unsigned i = 0, base = first; i < unsigned(width); ++i)
    digest = (digest * 3 + rows[base + i]) & 0xffff;
  results[3 * thread] = sum;
  results[3 * thread + 1] = most;
  results[3 * thread + 2] = digest;
}

constexpr int row_searches = 5;

/// Each search reads the row again at the best index so far. The last one also changes the row.
FAR_FUNCTION void search_row(int* row, int width, int* results) {
  int first_most = 0, last_least = width - 1, behind = 0, changed = 0, seen = 0;
  for (int i = 1; i < width; ++i) {
    seen += row[first_most];
    if (row[i] > row[first_most]) first_most = i;
  }
  for (int i = 0; i < width; ++i) last_least = row[last_least] < row[i] ? last_least : i;
  for (int i = 1; i < width; ++i) behind = row[i] > row[behind] ? i - 1 : behind;
  for (int i = 1; i < width; ++i) {
    if (row[i] > row[changed]) changed = i;
    row[i] -= 3;
  }
  results[0] = first_most;
  results[1] = last_least;
  results[2] = behind;
  results[3] = changed;
  results[4] = seen;
}

/// Visits some of the nodes below 64 of a binary tree, and gives a digest of their order.
FAR_FUNCTION int visit_tree(const int* nodes, int thread) {
  int stack[16], size = 0, digest = 0;
  stack[size++] = 1 + thread % 5;
  while (size != 0) {
    const int node = stack[--size];
    digest = (3 * digest + node) & 0xffff;
    if (node < 32 && ((nodes[node] + thread) & 3) != 0) {
      stack[size++] = 2 * node;
      stack[size++] = 2 * node + 1;
    }
  }
  return digest;
}
