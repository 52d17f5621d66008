// OpenCL C's builtin library.
//
// Block: work_items 4,3,2
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#include "opencl_rows.cuh"

#define ROW(value, reference) vstore4(as_uint4(value), place, rows), place += get_global_size(0);

__kernel void builtins(__global const float4* floats, __global const int4* ints,
                       __global uint* rows) {
  size_t place = get_global_id(0);
  const float4 x = floats[place], y = floats[place + get_global_size(0)];
  const int4 i = ints[place], j = ints[place + get_global_size(0)];
  const uint4 a = as_uint4(i), b = as_uint4(j);
  ushort halves[8];
  OPENCL_BUILTINS(ROW)
}

// The axis is not known until the kernel runs, and may be past the third.
__kernel void work_items(__global uint* facts, uint axes) {
  const size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
  facts += (row * get_global_size(0) + get_global_id(0)) * axes * 3;
  for (uint axis = 0; axis < axes; ++axis) {
    vstore3((uint3)(get_local_id(axis) + 100 * get_local_size(axis),
                    get_group_id(axis) + 100 * get_num_groups(axis),
                    get_global_id(axis) + 100 * get_global_size(axis) + get_global_offset(axis)),
            axis, facts);
  }
}

__kernel void geometry(__global const float* points, __global float4* results) {
  const size_t i = get_global_id(0);
  const float3 p = vload3(i, points), q = vload3(i + 1, points);
  results[2 * i] = (float4)(cross(p, q), dot(p, q));
  results[2 * i + 1] = (float4)(distance(p, q), normalize(p).y, native_exp(p).z,
                                half_rsqrt(mix(p.x, q.x, smoothstep(0.0f, 4.0f, (float2)1).y)));
}

// Each work-group sums every other one of 200 values, which it copies in, and copies them out.
__kernel void gather_and_count(__global const int* values, __global int* copies,
                               volatile __global int* cells, __local int* staged) {
  __local int sum;
  event_t arrived =
      async_work_group_strided_copy(staged, values + 200 * get_group_id(0), 100, 2, 0);
  if (get_local_id(0) == 0) sum = 0;
  wait_group_events(1, &arrived);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = get_local_id(0); k < 100; k += get_local_size(0)) {
    atomic_add(&sum, staged[k]);
    atomic_min(&cells[0], staged[k]);
    atomic_max((volatile __global uint*)&cells[1], (uint)staged[k]);
    atom_dec(&cells[2]);
  }
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    int seen = 0, assumed;
    do {
      assumed = seen;
      seen = atomic_cmpxchg(&cells[3], assumed, assumed + sum);
    } while (seen != assumed);
  }
  event_t left = async_work_group_copy(copies + 100 * get_group_id(0), staged, 100, 0);
  wait_group_events(1, &left);
}

typedef struct {
  char material;
  float3 centre;
  uchar3 colour;
  short radius;
} Ball;

__constant Ball balls[3] = {{1, {2, 3, 4}, {5, 6, 7}, 8}, {0}, {9, {10, 11, 12}, {13, 14, 15}, 16}};
__constant int3 steps[3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};

// A vector of three takes the room of four.
__kernel void tables(__global int4* rows) {
  const int i = get_global_id(0);
  const Ball ball = balls[i];
  rows[2 * i] = (int4)(ball.material, ball.centre.z, ball.colour.y, ball.radius);
  rows[2 * i + 1] = (int4)(steps[i], 0);
}
