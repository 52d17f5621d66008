// assert. As in C, each inclusion looks at NDEBUG afresh.

/// A printf that reports a failure and ends the thread.
extern "C" __host__ __device__ __attribute__((noreturn)) void __cw_fail(const char* __format, ...);

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...)                                                                          \
  ((__VA_ARGS__)                                                                             \
       ? (void)0                                                                             \
       : __cw_fail("%s:%d: assertion failed in block (%u, %u, %u), thread (%u, %u, %u): %s", \
                   __FILE__, __LINE__, __cw_block_index(0), __cw_block_index(1),             \
                   __cw_block_index(2), __cw_thread_index(0), __cw_thread_index(1),          \
                   __cw_thread_index(2), #__VA_ARGS__))
#endif
