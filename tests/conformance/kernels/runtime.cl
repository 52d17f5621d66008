// An OpenCL C kernel for the tests of the runtime itself.

/// Reverses each work-group's elements through two local arrays.
__kernel void reverse(__global const int* in, __global int* out, __local char* small,
                      __local int* staged) {
  const int i = get_local_id(0);
  if (i < 3) small[i] = i;
  staged[i] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = staged[get_local_size(0) - 1 - i] * small[2];
}

// Block: exact 4,2
__kernel __attribute__((reqd_work_group_size(4, 2, 1))) void exact(__global int* out) {
  out[get_local_id(1) * 4 + get_local_id(0)] = get_local_id(1);
}
