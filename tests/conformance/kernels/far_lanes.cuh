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
