// The kernels that find a device's ceilings. T is a scalar or a vector of REAL.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// CHAINS independent chains of multiply-adds, with no memory traffic.
__kernel void multiply_add(__global T* out, REAL factor, REAL step, int rounds) {
  T chains[CHAINS];
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) chains[i] = (T)(get_local_id(0) + i);
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < DEPTH * CHAINS; ++i) {
      chains[i % CHAINS] = chains[i % CHAINS] * factor + step;
    }
  }
  T total = 0;
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) total += chains[i];
  out[get_global_id(0)] = total;
}

// A work-group reads its own stretch of `in` as four streams, and each work-item keeps a sum.
__kernel void read_all(__global const T* in, __global T* out, int rounds) {
  const size_t stream = rounds * get_local_size(0);
  in += get_group_id(0) * 4 * stream + get_local_id(0);
  T a = 0, b = 0, c = 0, d = 0;
  for (int round = 0; round < rounds; ++round, in += get_local_size(0)) {
    a += in[0];
    b += in[stream];
    c += in[2 * stream];
    d += in[3 * stream];
  }
  out[get_global_id(0)] = (a + b) + (c + d);
}
