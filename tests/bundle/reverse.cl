// Reverses the elements of each work-group.
kernel void reverse(global int* values, local int* staged) {
  staged[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = staged[get_local_size(0) - 1 - get_local_id(0)];
}
