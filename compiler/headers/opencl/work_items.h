// OpenCL C's work-item functions, barriers, fences and asynchronous copies. A work-group is a
// block.
#pragma once

#define __CW_PER_AXIS(name, primitive, beyond) \
  __CW_BUILTIN size_t name(uint __axis) {      \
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

__CW_BUILTIN void barrier(cl_mem_fence_flags __flags) { __cw_barrier(); }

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

// The work-items share a copy, and have finished their parts when they return, so waiting is a
// barrier. These are macros because they serve every type.
#define async_work_group_strided_copy(to, from, count, stride, event)                              \
  ({                                                                                               \
    __auto_type __to = (to);                                                                       \
    __auto_type __from = (from);                                                                   \
    const size_t __count = (count), __stride = (stride);                                           \
    const size_t __step = get_local_size(0) * get_local_size(1) * get_local_size(2);               \
    for (size_t __i = __cw_rank_in_group(); __i < __count; __i += __step)                          \
      __to[__i * __cw_stride_of(__to, __stride)] = __from[__i * __cw_stride_of(__from, __stride)]; \
    __cw_same_event(event);                                                                        \
  })
#define async_work_group_copy(to, from, count, event) \
  async_work_group_strided_copy(to, from, count, 1, event)

__CW_BUILTIN size_t __cw_rank_in_group(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}
__CW_BUILTIN size_t __cw_stride_of(const __global void* __p, size_t __stride) { return __stride; }
__CW_BUILTIN size_t __cw_stride_of(const __local void* __p, size_t __stride) { return 1; }
__CW_BUILTIN event_t __cw_same_event(event_t __event) { return __event; }
__CW_BUILTIN void wait_group_events(int __count, event_t* __events) { __cw_barrier(); }
