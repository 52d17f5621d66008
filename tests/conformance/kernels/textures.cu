// Reads of texture objects at given places.
//
// Refused: volume
// Refused: reference

__global__ void sample(cudaTextureObject_t texture, const float2* places, float2* planar,
                       float2* linear) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  planar[i] = tex2D<float2>(texture, places[i].x, places[i].y);
  tex1D(&linear[i], texture, places[i].x);
}

// The first and the last threads fetch from outside the textures.
__global__ void fetch(cudaTextureObject_t bytes, cudaTextureObject_t shorts, int* integers,
                      float* scaled) {
  const int i = threadIdx.x, place = i - 2;
  integers[2 * i] = tex1Dfetch<uchar4>(bytes, place).z;
  integers[2 * i + 1] = tex1Dfetch<short>(shorts, place);
  scaled[2 * i] = tex1Dfetch<float4>(bytes, place).w;
  scaled[2 * i + 1] = tex1Dfetch<float>(shorts, place);
}

__global__ void volume(cudaTextureObject_t texture, float* x) {
  *x = tex3D<float>(texture, 0, 0, 0);
}

texture<float, 2, cudaReadModeElementType> image;
__global__ void reference(float* x) { *x = tex2D(image, 0, 0); }
