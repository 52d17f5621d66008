// Each thread says who it is, and marks its own element.
__global__ void print_ids(int* visits) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  printf("block %d, thread %3d: id %3d\n", blockIdx.x, threadIdx.x, id);
  ++visits[id];
}
