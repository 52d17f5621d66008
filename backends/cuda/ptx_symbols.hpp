// Reading the kernels and variables that a text of PTX defines.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::backend::cuda {

struct PtxSymbols {
  struct Kernel {
    std::string symbol;
    std::vector<std::size_t> parameter_bytes;
  };
  struct Variable {
    std::string symbol;
    bool writable = true;  ///< By device code.
  };

  std::vector<Kernel> kernels;
  std::vector<Variable> variables;
};

/// Expects NVRTC's layout: a declaration or a parameter on each line.
PtxSymbols read_ptx_symbols(const std::string& ptx);

/// The name in the source, with namespaces and template arguments: "blas::gemm<float, 16>".
std::string source_name_of(const std::string& symbol);

}  // namespace crosswarp::backend::cuda
