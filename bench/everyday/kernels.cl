// Everyday kernels, written as a user would write them. kernels.cu has the same ones in CUDA C++.

// Streaming

__kernel void saxpy(int n, float a, __global const float* x, __global const float* y,
                    __global float* out) {
  int i = get_global_id(0);
  if (i < n) out[i] = a * x[i] + y[i];
}

__kernel void polynomial(int n, __global const float* x, __global float* out) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    float v = x[i];
    out[i] = ((0.25f * v - 0.5f) * v + 1.5f) * v + 2.0f;
  }
}

__kernel void greyscale(int n, __global const uchar4* pixels, __global uchar* out) {
  int i = get_global_id(0);
  if (i >= n) return;
  uchar4 p = pixels[i];
  out[i] = (77 * p.x + 150 * p.y + 29 * p.z) >> 8;
}

// Stencils

__kernel void jacobi(int n, __global const float* in, __global float* out) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= n || y >= n) return;
  int i = y * n + x;
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1) {
    out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  } else {
    out[i] = in[i];
  }
}

__kernel void blur(int n, __global const float* weights, __global const float* in,
                   __global float* out) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      int row = min(max(y + dy, 0), n - 1);
      int column = min(max(x + dx, 0), n - 1);
      sum += weights[(dy + 2) * 5 + dx + 2] * in[row * n + column];
    }
  }
  out[y * n + x] = sum;
}

// Tiles

__kernel void plain_product(int n, __global const float* a, __global const float* b,
                            __global float* out) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  out[row * n + column] = sum;
}

__kernel void tiled_product(int n, __global const float* a, __global const float* b,
                            __global float* out) {
  __local float a_tile[16][16], b_tile[16][16];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_group_id(0) * 16 + x, row = get_group_id(1) * 16 + y;
  float sum = 0;
  for (int first = 0; first < n; first += 16) {
    a_tile[y][x] = a[row * n + first + x];
    b_tile[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * n + column] = sum;
}

__kernel void transpose(int n, __global const float* in, __global float* out) {
  __local float tile[32][33];
  int x = get_local_id(0);
  for (int y = get_local_id(1); y < 32; y += 8) {
    tile[y][x] = in[(get_group_id(1) * 32 + y) * n + get_group_id(0) * 32 + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < 32; y += 8) {
    out[(get_group_id(0) * 32 + y) * n + get_group_id(1) * 32 + x] = tile[x][y];
  }
}

// Trees

__kernel void tree_sum(int n, __global const float* in, __global float* out) {
  __local float sums[256];
  int t = get_local_id(0), i = get_global_id(0);
  sums[t] = i < n ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (t < step) sums[t] += sums[t + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) out[get_group_id(0)] = sums[0];
}

__kernel void block_scan(__global const int* in, __global int* out) {
  __local int sums[256];
  int t = get_local_id(0), i = get_global_id(0);
  sums[t] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 1; step < get_local_size(0); step *= 2) {
    int before = t >= step ? sums[t - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[t] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[i] = sums[t];
}

__kernel void bitonic_sort(__global const int* in, __global int* out) {
  __local int keys[256];
  int t = get_local_id(0), i = get_global_id(0);
  keys[t] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int size = 2; size <= 256; size *= 2) {
    for (int gap = size / 2; gap > 0; gap /= 2) {
      int other = t ^ gap;
      if (other > t) {
        int low = keys[t], high = keys[other];
        if ((low > high) == ((t & size) == 0)) {
          keys[t] = high;
          keys[other] = low;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[i] = keys[t];
}

// Divergent loops

__kernel void mandelbrot(int n, int limit, __global int* out) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  if (row >= n || column >= n) return;
  float cx = 3.0f * column / n - 2.0f, cy = 3.0f * row / n - 1.5f;
  float x = 0, y = 0;
  int steps = 0;
  while (steps < limit && x * x + y * y <= 4.0f) {
    float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    ++steps;
  }
  out[row * n + column] = steps;
}

__kernel void collatz(int n, __global const int* in, __global int* out) {
  int i = get_global_id(0);
  if (i >= n) return;
  int steps = 0;
  for (uint v = in[i]; v > 1; ++steps) v = v % 2 == 0 ? v / 2 : 3 * v + 1;
  out[i] = steps;
}

// Transcendentals

__kernel void black_scholes(int n, __global const float* price, __global const float* strike,
                            __global const float* years, float rate, float volatility,
                            __global float* out) {
  int i = get_global_id(0);
  if (i >= n) return;
  float s = price[i], k = strike[i], t = years[i];
  float spread = volatility * sqrt(t);
  float d = (log(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
  float up = 0.5f + 0.5f * erf(d * 0.70710678f);
  float down = 0.5f + 0.5f * erf((d - spread) * 0.70710678f);
  out[i] = s * up - k * exp(-rate * t) * down;
}

__kernel void waves(int n, __global const float* x, __global float* out) {
  int i = get_global_id(0);
  if (i < n) out[i] = sin(x[i]) * cos(0.5f * x[i]) + tanh(x[i]);
}

__kernel void softmax(int width, __global const float* in, __global float* out) {
  __local float sums[128];
  int t = get_local_id(0);
  in += get_group_id(0) * width;
  out += get_group_id(0) * width;
  float sum = 0;
  for (int i = t; i < width; i += get_local_size(0)) {
    float e = exp(in[i]);
    out[i] = e;
    sum += e;
  }
  sums[t] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (t < step) sums[t] += sums[t + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = t; i < width; i += get_local_size(0)) out[i] /= sums[0];
}

__kernel void nbody(int n, __global const float4* bodies, __global float4* out) {
  __local float4 tile[128];
  int i = get_global_id(0);
  float4 self = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int first = 0; first < n; first += 128) {
    tile[get_local_id(0)] = bodies[first + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 128; ++j) {
      float dx = tile[j].x - self.x, dy = tile[j].y - self.y, dz = tile[j].z - self.z;
      float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      float pull = tile[j].w * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[i] = (float4)(ax, ay, az, 0);
}

// Atomics

__kernel void histogram(int n, __global const uchar* in, __global int* out) {
  __local int bins[256];
  bins[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    atomic_add(&bins[in[i]], 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[get_local_id(0)], bins[get_local_id(0)]);
}

// Gathers

__kernel void gather(int n, __global const int* places, __global const float* in,
                     __global float* out) {
  int i = get_global_id(0);
  if (i < n) out[i] = in[places[i]];
}

__kernel void sparse_product(int rows, __global const int* starts, __global const int* columns,
                             __global const float* values, __global const float* x,
                             __global float* out) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (int j = starts[row]; j < starts[row + 1]; ++j) sum += values[j] * x[columns[j]];
  out[row] = sum;
}
