// Device printf.

#include <cstdio>

// Block: print_some 40
__global__ void print_some(int launch) {
  if (threadIdx.x % 3 == 0) return;
  for (int line = 0; line <= threadIdx.x % 2; ++line) {
    printf("launch %d, block %u, thread %u, line %d\n", launch, blockIdx.x, threadIdx.x, line);
  }
}

// Block: print_formats 1
__global__ void print_formats(int number, long long wide, float real, char letter) {
  printf("no arguments, 100%%\n");
  printf("%d|%5d|%-5d|%05d|%+d|%u|%x|%#X|%o\n", number, number, number, number, -number, number,
         number, 255, 8);
  printf("%lld|%llu|%llx|%ld|%zu\n", wide, wide, wide, static_cast<long>(wide), sizeof wide);
  printf("%f|%.2f|%9.3e|%g\n", real, real, real, real);
  printf("%c|%hd|%s|%6s|%.2s\n", letter, static_cast<short>(number), "text", "right", "cut");
  printf("%s|%*d|%.*f\n", number < 0 ? "negative" : "positive", 6, number, 1, real);
  printf("one line ");
  printf("in two parts\n");
}
