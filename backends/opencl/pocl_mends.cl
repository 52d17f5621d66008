// PoCL 5.0 lacks this function for OpenCL C 1.2, and aborts on loading a kernel that calls it.
// Its copies are done by the time that they return.
#undef wait_group_events
#define wait_group_events(count, events) \
  ((void)(count), (void)(events), barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))
