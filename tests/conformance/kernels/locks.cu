// Threads of one block that wait for each other without a barrier.

__device__ void add_under_lock(int* lock, volatile int* total, int amount) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence_block();
  *total = *total + amount;
  __threadfence_block();
  atomicExch(lock, 0);
}

// Every lane contends, so a warp that runs in lock-step would never get past the lock.
// Block: lanes_take_a_lock 72
__global__ void lanes_take_a_lock(int* locks, int* totals, int* shared_totals) {
  __shared__ int lock;
  __shared__ int total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  add_under_lock(&lock, &total, threadIdx.x);
  add_under_lock(&locks[blockIdx.x], &totals[blockIdx.x], threadIdx.x + blockIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) shared_totals[blockIdx.x] = total;
}

// The last warp goes first, so running the warps one after another would never end.
// Block: warps_pass_a_baton 128
__global__ void warps_pass_a_baton(int* results) {
  __shared__ volatile int turn;
  __shared__ volatile int baton[32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  if (warp == 0) baton[lane] = lane + blockIdx.x;
  if (threadIdx.x == 0) turn = blockDim.x / 32 - 1;
  __syncthreads();
  while (turn != warp) {
  }
  __threadfence_block();
  const int value = 3 * baton[lane] + warp;
  baton[lane] = value;
  results[blockIdx.x * blockDim.x + threadIdx.x] = value;
  __threadfence_block();
  __syncwarp();
  if (lane == 0) turn = warp - 1;
}
