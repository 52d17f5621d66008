// The parts of fmt 9 that are not in its headers. Its own library is a shared one, which every
// machine that runs Crosswarp would then need.
#include <fmt/format-inl.h>

#ifndef FMT_HEADER_ONLY
namespace fmt::detail {

template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template locale_ref::locale_ref(const std::locale&);
template std::locale locale_ref::get() const;
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template char decimal_point_impl(locale_ref);

}  // namespace fmt::detail
#endif
