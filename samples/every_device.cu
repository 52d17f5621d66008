// One generation of Conway's Game of Life, on a square board whose edges wrap around.
__global__ void life(const unsigned char* board, unsigned char* next, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  int alive = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      alive += board[(y + dy + side) % side * side + (x + dx + side) % side];
    }
  }
  next[y * side + x] = alive == 3 || (alive == 4 && board[y * side + x]);
}
