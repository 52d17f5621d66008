// An operand in the shared memory of NVIDIA's GPUs, in the form that ldmatrix and wgmma both read.
//
// It keeps the order that it has in global memory, cut into panels of up to 128 bytes across.
// Within a row of a panel, pieces change places by the row's number, so that a column touches every
// bank.
#pragma once

namespace __cw::tiles {

template <class _Element, int _Lines, int _Depth, bool _AlongK, int _Alignment = 128>
struct alignas(_Alignment) SwizzledOperand {
  static constexpr int size = sizeof(_Element);
  static constexpr bool along_k = _AlongK;
  static constexpr int rows = _AlongK ? _Lines : _Depth, columns = _AlongK ? _Depth : _Lines;
  static constexpr int pitch = least(columns * size, 128), panel_bytes = rows * pitch;
  /// ldmatrix reads 16 bytes of each of 8 rows. What it cannot load is read as 32 bytes of 4 rows.
  static constexpr bool takes_ldmatrix = size < 4 || (size == 4 && _AlongK);
  static constexpr int piece = takes_ldmatrix ? 16 : 32;

  /// Where a row and column would lie if no pieces changed places.
  __CW_DEVICE unsigned plain_offset(unsigned __row, unsigned __column) {
    return __column * size / pitch * panel_bytes + __row * pitch + __column * size % pitch;
  }

  /// The pattern repeats every 8 rows, so most of a constant `__more_rows` stays a constant.
  __CW_DEVICE unsigned offset(unsigned __row, unsigned __more_rows, unsigned __column) {
    __row += __more_rows % 8;
    return (plain_offset(__row, __column) ^ (__row * pitch / 128 * piece & (pitch - piece))) +
           __more_rows / 8 * 8 * pitch;
  }

  __CW_DEVICE_MEMBER unsigned address() const {
    return size_t((const __attribute__((address_space(3))) void*)__bytes);
  }

  template <int _Threads, int _Width>
  __CW_DEVICE_MEMBER void copy(const _Element* __from, long long __ld, int __rows, int __columns) {
    for_each_run<_Threads, rows, columns, _Width>(
        __from, __ld, __rows, __columns,
        [&](int __row, int __more_rows, int __column, const _Element* __source, bool __is_inside) {
          move<_Width>(offset(__row, __more_rows, __column), __source, __is_inside);
        });
  }

  template <int _Width>
  __CW_DEVICE_MEMBER void move(unsigned __offset, const _Element* __source, bool __is_inside) {
#define __CW_COPY(cache)                                                                \
  asm volatile("{ .reg .pred outside; setp.eq.u32 outside, %2, 0; cp.async." cache      \
               ".shared.global [%0], [%1], %3, outside; }" ::"r"(address() + __offset), \
               "l"(size_t((const __attribute__((address_space(1))) void*)__source)),    \
               "r"(unsigned(__is_inside)), "n"(_Width * size)                           \
               : "memory")
    if constexpr (__CW_SM >= 80 && _Width * size == 16) {
      __CW_COPY("cg");
    } else if constexpr (__CW_SM >= 80 && _Width * size >= 4) {
      __CW_COPY("ca");
    } else {
      reinterpret_cast<Run<_Element, _Width>&>(__bytes[__offset]) =
          load_or_zero<_Width>(__source, __is_inside);
    }
#undef __CW_COPY
  }

  unsigned char __bytes[_Lines * _Depth * size];
};

}  // namespace __cw::tiles
