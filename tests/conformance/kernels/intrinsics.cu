// Integer and rounding intrinsics over three columns of operands.
#include "intrinsic_rows.cuh"

using Bits = unsigned long long;

#define OPERANDS                                                                                  \
  const int place = blockIdx.x * blockDim.x + threadIdx.x;                                        \
  if (place >= length) return;                                                                    \
  const auto x = operands[place], y = operands[length + place], z = operands[2 * length + place]; \
  rows += place;
#define ROW(value, reference) *rows = bits_of(value), rows += length;

__global__ void integers(const Bits* operands, Bits* rows, int length) {
  OPERANDS
  const unsigned a = x, b = y, c = z;
  const int i = a, j = b;
  bool high, low;
  INTEGER_INTRINSICS(ROW)
}

#define ALL_MODES(TABLE) TABLE(ROW, rn) TABLE(ROW, rz) TABLE(ROW, ru) TABLE(ROW, rd)

__global__ void floats(const float* operands, const Bits* integers, Bits* rows, int length) {
  OPERANDS
  const long long n = integers[place];
  ALL_MODES(ROUNDED_FLOATS)
}

__global__ void doubles(const double* operands, const Bits* integers, Bits* rows, int length) {
  OPERANDS
  const long long n = integers[place];
  ALL_MODES(ROUNDED_DOUBLES)
}
