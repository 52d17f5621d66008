// Each digit of the result comes from another place.
#include <thousands.h>

template <typename T, int Ones>
__global__ void put(T* out) {
  *out = 1000 * thousands + 100 * HUNDREDS + 10 * TENS + Ones;
}
