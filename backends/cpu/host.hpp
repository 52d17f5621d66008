// What the machine offers this process.
#pragma once

#include <cstddef>
#include <string>

namespace crosswarp::backend::cpu {

struct Host {
  std::string name;
  std::string vendor;      ///< As cpuid gives it: "AuthenticAMD".
  int level = 1;           ///< The N of x86-64-vN.
  unsigned cores = 1;      ///< Within the affinity mask and the control group's quota.
  std::size_t memory = 0;  ///< Within the control group's limit.
};

const Host& host();

/// The highest clock that the kernel knows, else the present one, else zero.
unsigned clock_mhz();

}  // namespace crosswarp::backend::cpu
