// clang-format off
// As planted.cu, in OpenCL C. `scratch` has 32 elements.

#define KERNEL(name) \
  __kernel void name(__global int* out, __global const int* in, __global int* cells, int n, __local int* scratch)
#define T ((int)get_local_id(0))
#define I ((int)get_global_id(0))

KERNEL(vector_load_hangs_over) {
  // Finds: out of bounds: thread 61 of block 1 reads in[125] (16 bytes)
  const int4 four = vload4(0, in + I);
  out[I] = four.x + four.y + four.z + four.w;
}

KERNEL(local_argument_too_small) {
  // Finds: out of bounds: thread 32 of block 0 writes scratch[32], but scratch has 32 elements
  scratch[T] = n;
}

__constant int squares[4] = {0, 1, 4, 9};
KERNEL(table_past_the_end) {
  // Finds: out of bounds: thread 4 of block 0 reads squares[4]
  out[I] = squares[T % 5];
}

KERNEL(fence_is_no_barrier) {
  __local int tile[64];
  tile[T] = in[I];
  mem_fence(CLK_LOCAL_MEM_FENCE);
  // Finds: race in shared memory, inside a warp: thread 1 of block 0 reads tile[0]
  out[I] = tile[T / 2];
}

KERNEL(groups_write_one_place) {
  // Finds: race in global memory, between blocks
  out[T] = I;
}

KERNEL(bins_never_cleared) {
  // Finds: uninitialised read: thread 0 of block 0 updates scratch[0]
  atomic_inc(&scratch[T % 32]);
}

KERNEL(one_component_from_all) {
  // Finds: race in global memory
  ((__global int4*)cells)->y = I;
}

KERNEL(other_component_never_written) {
  __local float4 points[64];
  points[T].x = n;
  // Finds: uninitialised read
  out[I] = points[T].y;
}

KERNEL(some_go_round_a_barrier) {
  // Finds: divergent barrier
  if (T % 2 == 0) barrier(CLK_LOCAL_MEM_FENCE);
  out[I] = n;
}

KERNEL(some_skip_a_barrier_and_finish) {
  if (T < 16 && n > 0) {
    // Finds: divergent barrier: thread 0 of block 0 waits here, but thread 16 of block 0 went round it
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = n;
  }
}

KERNEL(chosen_component_from_two) {
  // Finds: race in global memory
  ((__global int4*)out)[I / 8][T % 4] = I;
}

// What follows is right, and must not be reported.

KERNEL(chosen_components_are_apart) {
  __local int4 rows[32];
  rows[T / 2][T % 2] = n;
  out[I] = rows[T / 2][T % 2];
}

KERNEL(group_copies) {
  event_t copied = async_work_group_copy(scratch, in, 32, 0);
  wait_group_events(1, &copied);
  out[I] = scratch[31 - T % 32];
}

KERNEL(components_are_apart) {
  __global int4* const row = (__global int4*)out + I / 4;
  if (T % 4 == 0) row->x = n;
  if (T % 4 == 1) row->yw = (int2)(1, 2);
  if (T % 4 == 2) row->z = 0, row->z += n;
}
