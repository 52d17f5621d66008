// An OpenCL C kernel with a __local argument, for the tests of the command.
__kernel void local_sum(__global const int* values, __local int* staged, __global int* sums) {
  staged[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  int sum = 0;
  for (int i = 0; i < get_local_size(0); ++i) sum += staged[i];
  sums[get_group_id(0)] = sum;
}
