// Everyday kernels, written as a user would write them. kernels.cl has the same ones in OpenCL C.

extern "C" {

// Streaming

__global__ void saxpy(int n, float a, const float* x, const float* y, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = a * x[i] + y[i];
}

__global__ void polynomial(int n, const float* x, float* out) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float v = x[i];
    out[i] = ((0.25f * v - 0.5f) * v + 1.5f) * v + 2.0f;
  }
}

__global__ void greyscale(int n, const uchar4* pixels, unsigned char* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uchar4 p = pixels[i];
  out[i] = (77 * p.x + 150 * p.y + 29 * p.z) >> 8;
}

// Stencils

__global__ void jacobi(int n, const float* in, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  int i = y * n + x;
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1) {
    out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  } else {
    out[i] = in[i];
  }
}

__global__ void blur(int n, const float* weights, const float* in, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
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

__global__ void plain_product(int n, const float* a, const float* b, float* out) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  out[row * n + column] = sum;
}

__global__ void tiled_product(int n, const float* a, const float* b, float* out) {
  __shared__ float a_tile[16][16], b_tile[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int first = 0; first < n; first += 16) {
    a_tile[y][x] = a[row * n + first + x];
    b_tile[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  out[row * n + column] = sum;
}

__global__ void transpose(int n, const float* in, float* out) {
  __shared__ float tile[32][33];
  int x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += 8) {
    tile[y][x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) {
    out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + x] = tile[x][y];
  }
}

// Trees

__global__ void tree_sum(int n, const float* in, float* out) {
  __shared__ float sums[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  sums[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) sums[t] += sums[t + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

__global__ void block_scan(const int* in, int* out) {
  __shared__ int sums[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  sums[t] = in[i];
  __syncthreads();
  for (int step = 1; step < blockDim.x; step *= 2) {
    int before = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += before;
    __syncthreads();
  }
  out[i] = sums[t];
}

__global__ void bitonic_sort(const int* in, int* out) {
  __shared__ int keys[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  keys[t] = in[i];
  __syncthreads();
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
      __syncthreads();
    }
  }
  out[i] = keys[t];
}

// Divergent loops

__global__ void mandelbrot(int n, int limit, int* out) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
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

__global__ void collatz(int n, const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int steps = 0;
  for (unsigned v = in[i]; v > 1; ++steps) v = v % 2 == 0 ? v / 2 : 3 * v + 1;
  out[i] = steps;
}

// Transcendentals

__global__ void black_scholes(int n, const float* price, const float* strike, const float* years,
                              float rate, float volatility, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float s = price[i], k = strike[i], t = years[i];
  float spread = volatility * sqrtf(t);
  float d = (logf(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
  float up = 0.5f + 0.5f * erff(d * 0.70710678f);
  float down = 0.5f + 0.5f * erff((d - spread) * 0.70710678f);
  out[i] = s * up - k * expf(-rate * t) * down;
}

__global__ void waves(int n, const float* x, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = sinf(x[i]) * cosf(0.5f * x[i]) + tanhf(x[i]);
}

__global__ void softmax(int width, const float* in, float* out) {
  __shared__ float sums[128];
  int t = threadIdx.x;
  in += blockIdx.x * width;
  out += blockIdx.x * width;
  float sum = 0;
  for (int i = t; i < width; i += blockDim.x) {
    float e = expf(in[i]);
    out[i] = e;
    sum += e;
  }
  sums[t] = sum;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) sums[t] += sums[t + step];
    __syncthreads();
  }
  for (int i = t; i < width; i += blockDim.x) out[i] /= sums[0];
}

__global__ void nbody(int n, const float4* bodies, float4* out) {
  __shared__ float4 tile[128];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 self = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int first = 0; first < n; first += 128) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 128; ++j) {
      float dx = tile[j].x - self.x, dy = tile[j].y - self.y, dz = tile[j].z - self.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      float pull = tile[j].w * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    __syncthreads();
  }
  out[i] = make_float4(ax, ay, az, 0);
}

// Atomics

__global__ void histogram(int n, const unsigned char* in, int* out) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&bins[in[i]], 1);
  }
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

// Gathers

__global__ void gather(int n, const int* places, const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[places[i]];
}

__global__ void sparse_product(int rows, const int* starts, const int* columns, const float* values,
                               const float* x, float* out) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int j = starts[row]; j < starts[row + 1]; ++j) sum += values[j] * x[columns[j]];
  out[row] = sum;
}

}  // extern "C"
