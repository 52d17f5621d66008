// Adds a bias to each row of a matrix, and cuts the values off below zero and at LIMIT.

template <typename T>
__global__ void activate(T* values, const T* bias, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || column >= columns) return;
  T& value = values[row * columns + column];
  value = min(max(value + bias[column], T(0)), T(LIMIT));
}
