// assert. As in C, each inclusion looks at NDEBUG afresh.

extern "C" __host__ __device__ void __assert_fail(const char* __expression, const char* __file,
                                                  unsigned __line, const char* __function);

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
  ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
