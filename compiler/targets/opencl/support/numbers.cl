// Operations on numbers that OpenCL C lacks. A wide integer has 128 bits, the low word first.

CW_INLINE uint cw_reverse_bytes_uint(uint x) { return as_uint(as_uchar4(x).wzyx); }

CW_INLINE ulong cw_reverse_bytes_ulong(ulong x) { return as_ulong(as_uchar8(x).s76543210); }

CW_INLINE uint cw_reverse_bits_uint(uint x) {
  x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
  x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
  return cw_reverse_bytes_uint((x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu));
}

CW_INLINE ulong cw_reverse_bits_ulong(ulong x) {
  return upsample(cw_reverse_bits_uint((uint)x), cw_reverse_bits_uint((uint)(x >> 32)));
}

// One bit of LLVM's FPClassTest, from a number's sign and the bits of its magnitude.
CW_INLINE uint cw_class(bool negative, ulong magnitude, ulong smallest_normal, ulong infinity) {
  if (magnitude > infinity) return magnitude & smallest_normal >> 1 ? 2 : 1;
  const uint rank = (magnitude != 0) + (magnitude >= smallest_normal) + (magnitude == infinity);
  return negative ? 32 >> rank : 64 << rank;
}

CW_INLINE uint cw_class_of_float(float x) {
  return cw_class(as_int(x) < 0, as_uint(x) << 1 >> 1, 1u << 23, 0xffu << 23);
}

CW_INLINE uint cw_class_of_double(double x) {
  return cw_class(as_long(x) < 0, as_ulong(x) << 1 >> 1, 1ul << 52, 0x7fful << 52);
}

CW_INLINE ulong2 cw_wide_from_signed(long x) { return (ulong2)((ulong)x, (ulong)(x >> 63)); }

CW_INLINE bool cw_wide_less(ulong2 a, ulong2 b) { return a.y == b.y ? a.x < b.x : a.y < b.y; }

CW_INLINE bool cw_wide_less_signed(ulong2 a, ulong2 b) {
  return a.y == b.y ? a.x < b.x : (long)a.y < (long)b.y;
}

CW_INLINE ulong2 cw_wide_add(ulong2 a, ulong2 b) {
  return (ulong2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x));
}

CW_INLINE ulong2 cw_wide_subtract(ulong2 a, ulong2 b) {
  return (ulong2)(a.x - b.x, a.y - b.y - (a.x < b.x));
}

CW_INLINE ulong2 cw_wide_multiply(ulong2 a, ulong2 b) {
  return (ulong2)(a.x * b.x, mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x);
}

CW_INLINE ulong2 cw_wide_negate_if(bool negate, ulong2 a) {
  return negate ? cw_wide_subtract((ulong2)(0), a) : a;
}

CW_INLINE ulong2 cw_wide_magnitude(ulong2 a) { return cw_wide_negate_if((long)a.y < 0, a); }

CW_INLINE int cw_wide_sign(ulong2 a) { return (long)a.y < 0 ? -1 : 1; }

// OpenCL takes a shift's count modulo the width.
CW_INLINE ulong2 cw_wide_shift_left(ulong2 a, uint count) {
  if (count & 64) return (ulong2)(0, a.x << count);
  return (ulong2)(a.x << count, a.y << count | a.x >> 1 >> ~count);
}

CW_INLINE ulong2 cw_wide_shift_right(ulong2 a, uint count) {
  if (count & 64) return (ulong2)(a.y >> count, 0);
  return (ulong2)(a.x >> count | a.y << 1 << ~count, a.y >> count);
}

CW_INLINE ulong2 cw_wide_shift_right_signed(ulong2 a, uint count) {
  const ulong sign = (ulong)((long)a.y >> 63);
  return cw_wide_shift_right(a ^ sign, count) ^ sign;
}

// Fills the top `padding` bits with the sign.
CW_INLINE ulong2 cw_wide_extend(ulong2 a, uint padding) {
  return cw_wide_shift_right_signed(cw_wide_shift_left(a, padding), padding);
}

CW_INLINE uint cw_wide_leading_zeros(ulong2 a) { return a.y ? clz(a.y) : 64 + clz(a.x); }

// The quotient, then the remainder.
CW_INLINE ulong4 cw_wide_divide(ulong2 a, ulong2 b) {
  ulong2 quotient = 0;
  for (int shift = cw_wide_leading_zeros(b) - cw_wide_leading_zeros(a); shift >= 0; --shift) {
    const ulong2 multiple = cw_wide_shift_left(b, shift);
    quotient = cw_wide_shift_left(quotient, 1);
    if (cw_wide_less(a, multiple)) continue;
    a = cw_wide_subtract(a, multiple);
    quotient.x |= 1;
  }
  return (ulong4)(quotient, a);
}

CW_INLINE ulong4 cw_wide_divide_signed(ulong2 a, ulong2 b) {
  const ulong4 result = cw_wide_divide(cw_wide_magnitude(a), cw_wide_magnitude(b));
  return (ulong4)(cw_wide_negate_if((long)(a.y ^ b.y) < 0, result.lo),
                  cw_wide_negate_if((long)a.y < 0, result.hi));
}

// The top 64 bits, of which the last says whether any below is set, so that it rounds as `a` does.
CW_INLINE ulong cw_wide_significand(ulong2 a) {
  const ulong2 top = cw_wide_shift_left(a, cw_wide_leading_zeros(a));
  return top.y | (top.x != 0);
}

CW_INLINE float cw_wide_to_float(ulong2 a) {
  return ldexp((float)cw_wide_significand(a), 64 - (int)cw_wide_leading_zeros(a));
}

CW_INLINE double cw_wide_to_double(ulong2 a) {
  return ldexp((double)cw_wide_significand(a), 64 - (int)cw_wide_leading_zeros(a));
}

#define cw_wide_from_real(x)                                                                  \
  cw_wide_negate_if((x) < 0, (ulong2)((ulong)(fabs(x) - trunc(fabs(x) * 0x1p-64f) * 0x1p64f), \
                                      (ulong)(fabs(x) * 0x1p-64f)))
