// Thrust's value types, which are the standard library's under another name.
#pragma once

#include <crosswarp/std/complex.h>
#include <crosswarp/std/tuple.h>

namespace thrust {
using ::std::abs, ::std::arg, ::std::complex, ::std::conj, ::std::cos, ::std::exp, ::std::log,
    ::std::norm, ::std::polar, ::std::pow, ::std::sin, ::std::sqrt;
using ::std::get, ::std::make_pair, ::std::make_tuple, ::std::pair, ::std::swap, ::std::tie,
    ::std::tuple;
}  // namespace thrust
