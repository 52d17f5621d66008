// <cuda/pipeline>, for one thread or for a whole block, over the primitives of cuda_pipeline.h.
#pragma once

#include <crosswarp/cuda/pipeline.h>
#include <crosswarp/std/atomic.h>

namespace cuda {

template <size_t _Alignment>
struct aligned_size_t {
  static constexpr size_t align = _Alignment;
  __CW_CONSTEXPR explicit aligned_size_t(size_t __bytes) : value(__bytes) {}
  __CW_CONSTEXPR operator size_t() const { return value; }
  size_t value;
};

template <thread_scope _Scope, unsigned char _Stages>
struct pipeline_shared_state {};

template <thread_scope _Scope>
struct pipeline {
  static_assert(_Scope >= thread_scope_block, "a pipeline serves a thread or a block");

  /// In a block every thread both produces and consumes, so a barrier frees the oldest stage.
  __CW_DEVICE_MEMBER void producer_acquire() {
    if (_Scope == thread_scope_block) __syncthreads();
  }
  __CW_DEVICE_MEMBER void producer_commit() { __pipeline_commit(); }
  __CW_DEVICE_MEMBER void consumer_wait() {
    __pipeline_wait_prior(0);
    if (_Scope == thread_scope_block) __syncthreads();
  }
  __CW_DEVICE_MEMBER void consumer_release() {}
};

__CW_DEVICE pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class _Group, unsigned char _Stages, class = decltype(&_Group::group_index)>
__CW_DEVICE pipeline<thread_scope_block> make_pipeline(
    const _Group&, pipeline_shared_state<thread_scope_block, _Stages>*) {
  return {};
}

template <unsigned char _Prior>
__CW_DEVICE void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {
  __pipeline_wait_prior(_Prior);
}

/// The threads take turns at pieces as large as the types, or the size, promise to be aligned.
template <class _Tp, class _Size>
__CW_DEVICE void __copy_share(_Tp* __to, const void* __from, _Size __bytes, size_t __rank,
                              size_t __threads) {
  constexpr size_t __alignment = [] {
    if constexpr (requires { _Size::align; })
      return _Size::align;
    else if constexpr (__is_void(_Tp))
      return size_t(1);
    else
      return alignof(_Tp);
  }();
  constexpr size_t __piece = __alignment < 16 ? __alignment : 16;
  const size_t __whole = __piece < 4 ? 0 : __bytes / __piece * __piece;
  char* __target = reinterpret_cast<char*>(__to);
  const char* __source = static_cast<const char*>(__from);
  for (size_t __at = __rank * __piece; __at < __whole; __at += __threads * __piece)
    __pipeline_memcpy_async(__target + __at, __source + __at, __piece);
  for (size_t __at = __whole + __rank; __at < __bytes; __at += __threads)
    __target[__at] = __source[__at];
}

template <class _Tp, class _Size, thread_scope _Scope>
__CW_DEVICE void memcpy_async(_Tp* __to, const void* __from, _Size __bytes, pipeline<_Scope>&) {
  __copy_share(__to, __from, __bytes, 0, 1);
}
template <class _Group, class _Tp, class _Size, thread_scope _Scope>
__CW_DEVICE void memcpy_async(const _Group& __group, _Tp* __to, const void* __from, _Size __bytes,
                              pipeline<_Scope>&) {
  __copy_share(__to, __from, __bytes, __group.thread_rank(), __group.size());
}

}  // namespace cuda
