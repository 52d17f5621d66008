// OpenCL C's work-item functions, barriers and fences. A work-group is a block.
#pragma once

// libclc's asynchronous copies call some of these, so they are defined whether or not the source
// uses them.
#define __CW_EXPORTED __attribute__((overloadable, always_inline, nodebug))

#define __CW_PER_AXIS(name, primitive, beyond) \
  __CW_EXPORTED size_t name(uint __axis) {     \
    return __axis == 0   ? primitive(0)        \
           : __axis == 1 ? primitive(1)        \
           : __axis == 2 ? primitive(2)        \
                         : beyond;             \
  }
__CW_PER_AXIS(get_local_id, __cw_thread_index, 0)
__CW_PER_AXIS(get_local_size, __cw_block_size, 1)
__CW_PER_AXIS(get_group_id, __cw_block_index, 0)
__CW_PER_AXIS(get_num_groups, __cw_grid_size, 1)
#undef __CW_PER_AXIS

__CW_EXPORTED void barrier(cl_mem_fence_flags __flags) { __cw_barrier(); }

__CW_BUILTIN size_t get_global_id(uint __axis) {
  return get_group_id(__axis) * get_local_size(__axis) + get_local_id(__axis);
}
__CW_BUILTIN size_t get_global_size(uint __axis) {
  return get_num_groups(__axis) * get_local_size(__axis);
}
// Every launch has three dimensions and no offset.
__CW_BUILTIN size_t get_global_offset(uint __axis) { return 0; }
__CW_BUILTIN uint get_work_dim(void) { return 3; }

__CW_BUILTIN void mem_fence(cl_mem_fence_flags __flags) {
  if (__flags & CLK_GLOBAL_MEM_FENCE) {
    __cw_fence(__cw_device_scope);
  } else {
    __cw_fence(__cw_block_scope);
  }
}
__CW_BUILTIN void read_mem_fence(cl_mem_fence_flags __flags) { mem_fence(__flags); }
__CW_BUILTIN void write_mem_fence(cl_mem_fence_flags __flags) { mem_fence(__flags); }
