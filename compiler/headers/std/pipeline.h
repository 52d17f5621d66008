// <cuda/pipeline>, for one thread or for a whole block, over the primitives of cuda_pipeline.h;
// and the copies that a pipeline or a barrier waits for.
#pragma once

#include <crosswarp/cuda/pipeline.h>
#include <crosswarp/std/barrier.h>

namespace cuda {

template <size_t _Alignment>
struct aligned_size_t {
  static constexpr size_t align = _Alignment;
  __CW_CONSTEXPR explicit aligned_size_t(size_t __bytes) : value(__bytes) {}
  __CW_CONSTEXPR operator size_t() const { return value; }
  size_t value;
};

enum class pipeline_role { producer, consumer };

struct __pipeline_stage {
  barrier<thread_scope_block> __produced, __consumed;
};

template <thread_scope _Scope, unsigned char _Stages>
struct pipeline_shared_state {
  __pipeline_stage __stages[_Stages];
};

/// Threads with roles meet at the barriers of the stages. Where every thread both produces and
/// consumes there are no stages, since the block's own barrier serves.
template <thread_scope _Scope>
struct pipeline {
  static_assert(_Scope >= thread_scope_block, "a pipeline serves a thread or a block");

  __CW_DEVICE_MEMBER void producer_acquire() {
    if (__count == 0) return __sync();
    __stages[__head % __count].__consumed.wait_parity(__head / __count % 2 == 0);
  }
  __CW_DEVICE_MEMBER void producer_commit() {
    __pipeline_commit();
    if (__count == 0) return;
    __pipeline_wait_prior(0);
    __stages[__head++ % __count].__produced.arrive();
  }
  __CW_DEVICE_MEMBER void consumer_wait() {
    if (__count == 0) return __pipeline_wait_prior(0), __sync();
    __stages[__tail % __count].__produced.wait_parity(__tail / __count % 2);
  }
  __CW_DEVICE_MEMBER void consumer_release() {
    if (__count != 0) __stages[__tail++ % __count].__consumed.arrive();
  }

  __CW_DEVICE void __sync() {
    if (_Scope == thread_scope_block) __syncthreads();
  }

  __pipeline_stage* __stages;
  unsigned __count, __head, __tail;
};

__CW_DEVICE pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class _Group, unsigned char _Stages, class = decltype(&_Group::group_index)>
__CW_DEVICE pipeline<thread_scope_block> make_pipeline(
    const _Group&, pipeline_shared_state<thread_scope_block, _Stages>*) {
  return {};
}
template <class _Group, unsigned char _Stages, class = decltype(&_Group::group_index)>
__CW_DEVICE pipeline<thread_scope_block> make_pipeline(
    const _Group& __block, pipeline_shared_state<thread_scope_block, _Stages>* __state,
    size_t __producers) {
  for (size_t __i = __block.thread_rank(); __i < _Stages; __i += __block.size()) {
    init(&__state->__stages[__i].__produced, __producers);
    init(&__state->__stages[__i].__consumed, __block.size() - __producers);
  }
  __block.sync();
  return {__state->__stages, _Stages};
}
template <class _Group, class _State>
__CW_DEVICE auto make_pipeline(const _Group& __block, _State* __state, pipeline_role __role) {
  return make_pipeline(__block, __state, __syncthreads_count(__role == pipeline_role::producer));
}

template <unsigned char _Prior>
__CW_DEVICE void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {
  __pipeline_wait_prior(_Prior);
}

/// The threads take turns at pieces as large as the types, or the size, promise to be aligned.
template <bool _InPipeline = true, class _Tp, class _Size>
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
  for (size_t __at = __rank * __piece; __at < __whole; __at += __threads * __piece) {
    if constexpr (_InPipeline) {
      __pipeline_memcpy_async(__target + __at, __source + __at, __piece);
    } else {
      struct alignas(__piece) alignas(4) _Piece {
        unsigned __words[(__piece + 3) / 4];
      };
      *reinterpret_cast<_Piece*>(__target + __at) =
          *reinterpret_cast<const _Piece*>(__source + __at);
    }
  }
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

/// These have finished when they return, so the thread's next arrival covers them.
template <class _Tp, class _Size, thread_scope _Scope, class _Completion>
__CW_DEVICE void memcpy_async(_Tp* __to, const void* __from, _Size __bytes,
                              barrier<_Scope, _Completion>&) {
  __copy_share<false>(__to, __from, __bytes, 0, 1);
}
template <class _Group, class _Tp, class _Size, thread_scope _Scope, class _Completion>
__CW_DEVICE void memcpy_async(const _Group& __group, _Tp* __to, const void* __from, _Size __bytes,
                              barrier<_Scope, _Completion>&) {
  __copy_share<false>(__to, __from, __bytes, __group.thread_rank(), __group.size());
}

}  // namespace cuda
