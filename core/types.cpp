// The names and sizes of the scalar types.
#include <crosswarp/types.hpp>

#include <array>

#include "core/compiler_protocol.hpp"

namespace crosswarp {
namespace {

struct ScalarFacts {
  std::string_view name;
  std::size_t size;
};

constexpr std::array<ScalarFacts, 14> scalars{{{"byte", 1},
                                               {"bool", 1},
                                               {"char", 1},
                                               {"unsigned char", 1},
                                               {"short", 2},
                                               {"unsigned short", 2},
                                               {"int", 4},
                                               {"unsigned int", 4},
                                               {"long", 8},
                                               {"unsigned long", 8},
                                               {"half", 2},
                                               {"bfloat16", 2},
                                               {"float", 4},
                                               {"double", 8}}};

// The public enumeration and the protocol's are converted by a cast.
static_assert(scalars.size() == static_cast<std::size_t>(Scalar::f64) + 1);
static_assert(scalars.size() == static_cast<std::size_t>(protocol::Scalar::f64) + 1);

}  // namespace

std::string_view v0::name_of(Scalar scalar) {
  return scalars.at(static_cast<std::size_t>(scalar)).name;
}
std::size_t v0::size_of(Scalar scalar) { return scalars.at(static_cast<std::size_t>(scalar)).size; }

}  // namespace crosswarp
