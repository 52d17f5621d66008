// C++ in kernels: classes, lambdas, and structs by value.

#include "language.cuh"

__global__ void classes(const int* values, int* results) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  results[i] = use_classes(values[i]);
}

// Block: unpack_structs 1
__global__ void unpack_structs(char a, TailPadded padded, char b, Flags flags, bool c,
                               float3 triple, short d, Aligned aligned, char e, float4 quad, int f,
                               long long* seen) {
  const float reals[] = {triple.x, triple.y, triple.z, quad.x, quad.y, quad.z, quad.w};
  const long long whole[] = {a,
                             padded.wide,
                             padded.letter,
                             b,
                             flags.first,
                             flags.number,
                             flags.second,
                             c,
                             d,
                             aligned.number,
                             e,
                             f};
  for (const long long value : whole) *seen++ = value;
  for (const float value : reals) *seen++ = static_cast<long long>(value);
}

// Each thread has its own copy of `table` to index and to change.
__global__ void edit_struct(Table table, int* results) {
  const int t = threadIdx.x;
  table.entries[t % table.length] += t;
  table.flags[t % 2].number = t;
  int sum = table.flags[1].number;
  for (int i = 0; i < table.length; ++i) sum += (i + 1) * table.entries[i];
  results[blockIdx.x * blockDim.x + t] = sum;
}

__global__ void reverse_structs(const TailPadded* items, TailPadded* reversed) {
  __shared__ TailPadded staged[64];
  staged[threadIdx.x] = items[threadIdx.x];
  __syncthreads();
  TailPadded item = staged[63 - threadIdx.x];
  ++item.letter;
  reversed[threadIdx.x] = item;
}

__global__ void wide_integers(const unsigned long long* values, unsigned long long* results) {
  results[threadIdx.x] = use_wide_integers(values[threadIdx.x], values[threadIdx.x + 1]);
}
