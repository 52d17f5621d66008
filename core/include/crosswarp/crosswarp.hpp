// The whole public interface of Crosswarp.
#pragma once
#if __cplusplus >= 202002L
#include <crosswarp/array.hpp>
#include <crosswarp/buffer.hpp>
#include <crosswarp/bundle.hpp>
#include <crosswarp/cache.hpp>
#include <crosswarp/compile.hpp>
#include <crosswarp/configure.hpp>
#include <crosswarp/device.hpp>
#include <crosswarp/dim3.hpp>
#include <crosswarp/error.hpp>
#include <crosswarp/evaluate.hpp>
#include <crosswarp/event.hpp>
#include <crosswarp/expression.hpp>
#include <crosswarp/gemm.hpp>
#include <crosswarp/gemv.hpp>
#include <crosswarp/graph.hpp>
#include <crosswarp/half.hpp>
#include <crosswarp/histogram.hpp>
#include <crosswarp/kernel.hpp>
#include <crosswarp/launch.hpp>
#include <crosswarp/matrix.hpp>
#include <crosswarp/npy.hpp>
#include <crosswarp/occupancy.hpp>
#include <crosswarp/pipeline.hpp>
#include <crosswarp/program.hpp>
#include <crosswarp/queue.hpp>
#include <crosswarp/random.hpp>
#include <crosswarp/reduce.hpp>
#include <crosswarp/scan.hpp>
#include <crosswarp/select.hpp>
#include <crosswarp/sort.hpp>
#include <crosswarp/texture.hpp>
#include <crosswarp/transpose.hpp>
#include <crosswarp/tune.hpp>
#include <crosswarp/types.hpp>
#else
#error "Crosswarp needs C++20: compile with -std=c++20"
#endif
