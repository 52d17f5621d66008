// <type_traits>, over Clang's built-in traits.
#pragma once

#define __CW_CONSTEXPR __CW_MEMBER constexpr

namespace std {

template <class _Tp, _Tp _Value>
struct integral_constant {
  using value_type = _Tp;
  using type = integral_constant;
  static constexpr _Tp value = _Value;
  __CW_CONSTEXPR operator _Tp() const noexcept { return _Value; }
  __CW_CONSTEXPR _Tp operator()() const noexcept { return _Value; }
};
template <bool _Value>
using bool_constant = integral_constant<bool, _Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class...>
using void_t = void;
template <class _Tp>
__host__ __device__ __add_rvalue_reference(_Tp) declval() noexcept;

template <bool, class _Tp = void>
struct enable_if {};
template <class _Tp>
struct enable_if<true, _Tp> : __cw::Identity<_Tp> {};
template <bool _Condition, class _Tp = void>
using enable_if_t = typename enable_if<_Condition, _Tp>::type;

template <bool, class _Then, class _Else>
struct conditional : __cw::Identity<_Then> {};
template <class _Then, class _Else>
struct conditional<false, _Then, _Else> : __cw::Identity<_Else> {};
template <bool _Condition, class _Then, class _Else>
using conditional_t = typename conditional<_Condition, _Then, _Else>::type;

// `parameters` and `arguments` are in parentheses.
#define __CW_LIST(...) __VA_ARGS__
#define __CW_VALUE(T, name, parameters, arguments, ...) \
  template <__CW_LIST parameters>                       \
  struct name : integral_constant<T, (__VA_ARGS__)> {}; \
  template <__CW_LIST parameters>                       \
  inline constexpr T name##_v = name<__CW_LIST arguments>::value;
#define __CW_PROPERTY(name, ...) __CW_VALUE(bool, name, (class _Tp), (_Tp), __VA_ARGS__)
#define __CW_BUILT_IN(name) __CW_PROPERTY(name, __##name(_Tp))
#define __CW_OF_TWO(name) \
  __CW_VALUE(bool, name, (class _Tp, class _Up), (_Tp, _Up), __##name(_Tp, _Up))
#define __CW_CONSTRUCTION(how)                                                        \
  __CW_VALUE(bool, how##_constructible, (class _Tp, class... _Args), (_Tp, _Args...), \
             __##how##_constructible(_Tp, _Args...))                                  \
  __CW_OF_TWO(how##_assignable)                                                       \
  __CW_BUILT_IN(how##_destructible)                                                   \
  __CW_PROPERTY(how##_default_constructible, __##how##_constructible(_Tp))            \
  __CW_PROPERTY(how##_copy_constructible,                                             \
                __##how##_constructible(_Tp, __add_lvalue_reference(const _Tp)))      \
  __CW_PROPERTY(how##_move_constructible, __##how##_constructible(_Tp, __add_rvalue_reference(_Tp)))

// clang-format off
__CW_BUILT_IN(is_abstract) __CW_BUILT_IN(is_aggregate) __CW_BUILT_IN(is_arithmetic)
__CW_BUILT_IN(is_array) __CW_BUILT_IN(is_class) __CW_BUILT_IN(is_compound) __CW_BUILT_IN(is_const)
__CW_BUILT_IN(is_empty) __CW_BUILT_IN(is_enum) __CW_BUILT_IN(is_final)
__CW_BUILT_IN(is_floating_point) __CW_BUILT_IN(is_function) __CW_BUILT_IN(is_fundamental)
__CW_BUILT_IN(is_integral) __CW_BUILT_IN(is_lvalue_reference) __CW_BUILT_IN(is_member_pointer)
__CW_BUILT_IN(is_object) __CW_BUILT_IN(is_pod) __CW_BUILT_IN(is_pointer)
__CW_BUILT_IN(is_polymorphic) __CW_BUILT_IN(is_reference) __CW_BUILT_IN(is_rvalue_reference)
__CW_BUILT_IN(is_scalar) __CW_BUILT_IN(is_signed) __CW_BUILT_IN(is_standard_layout)
__CW_BUILT_IN(is_trivial) __CW_BUILT_IN(is_trivially_copyable) __CW_BUILT_IN(is_union)
__CW_BUILT_IN(is_unsigned) __CW_BUILT_IN(is_void) __CW_BUILT_IN(is_volatile)
__CW_OF_TWO(is_base_of) __CW_OF_TWO(is_convertible) __CW_OF_TWO(is_same)
__CW_CONSTRUCTION(is) __CW_CONSTRUCTION(is_nothrow) __CW_CONSTRUCTION(is_trivially)
__CW_PROPERTY(is_null_pointer, __is_same(__remove_cv(_Tp), nullptr_t))
__CW_PROPERTY(negation, !_Tp::value)
__CW_VALUE(bool, conjunction, (class... _Ts), (_Ts...), (bool(_Ts::value) && ...))
__CW_VALUE(bool, disjunction, (class... _Ts), (_Ts...), (bool(_Ts::value) || ...))
__CW_VALUE(size_t, alignment_of, (class _Tp), (_Tp), alignof(_Tp))
__CW_VALUE(size_t, rank, (class _Tp), (_Tp), __array_rank(_Tp))

#define __CW_CHANGE(name, ...)                       \
  template <class _Tp>                               \
  struct name : __cw::Identity<__VA_ARGS__> {};      \
  template <class _Tp>                               \
  using name##_t = typename name<_Tp>::type;
#define __CW_CHANGED(name) __CW_CHANGE(name, __##name(_Tp))
__CW_CHANGED(add_lvalue_reference) __CW_CHANGED(add_pointer) __CW_CHANGED(add_rvalue_reference)
__CW_CHANGED(decay) __CW_CHANGED(make_signed) __CW_CHANGED(make_unsigned)
__CW_CHANGED(remove_all_extents) __CW_CHANGED(remove_const) __CW_CHANGED(remove_cv)
__CW_CHANGED(remove_cvref) __CW_CHANGED(remove_extent) __CW_CHANGED(remove_pointer)
__CW_CHANGED(remove_volatile) __CW_CHANGED(underlying_type)
__CW_CHANGE(add_const, const _Tp) __CW_CHANGE(add_cv, const volatile _Tp)
__CW_CHANGE(add_volatile, volatile _Tp) __CW_CHANGE(remove_reference, __remove_reference_t(_Tp))
__CW_CHANGE(type_identity, _Tp)

template <class _Tp, unsigned _Axis = 0>
struct extent : integral_constant<size_t, __array_extent(_Tp, _Axis)> {};
// clang-format on
template <class _Tp, unsigned _Axis = 0>
inline constexpr size_t extent_v = extent<_Tp, _Axis>::value;

template <class _Tp, class... _Rest>
struct common_type : decay<_Tp> {};
template <class _Tp, class _Up, class... _Rest>
struct common_type<_Tp, _Up, _Rest...>
    : common_type<decltype(false ? declval<_Tp>() : declval<_Up>()), _Rest...> {};
template <class... _Ts>
using common_type_t = typename common_type<_Ts...>::type;

template <class _Function, class... _Args>
using invoke_result_t = decltype(declval<_Function>()(declval<_Args>()...));
template <class _Function, class... _Args>
struct invoke_result : __cw::Identity<invoke_result_t<_Function, _Args...>> {};
__CW_VALUE(
    bool, is_invocable, (class _Function, class... _Args), (_Function, _Args...),
    requires { typename invoke_result_t<_Function, _Args...>; })

template <size_t _Bytes, size_t _Alignment = 16>
struct aligned_storage {
  struct type {
    alignas(_Alignment) unsigned char __bytes[_Bytes];
  };
};
template <size_t _Bytes, size_t _Alignment = 16>
using aligned_storage_t = typename aligned_storage<_Bytes, _Alignment>::type;

__CW_CONSTEXPR bool is_constant_evaluated() noexcept { return __builtin_is_constant_evaluated(); }

template <class _Tp, class _Up>
concept same_as = is_same_v<_Tp, _Up>;
template <class _From, class _To>
concept convertible_to = is_convertible_v<_From, _To>;
template <class _Tp>
concept integral = is_integral_v<_Tp>;
template <class _Tp>
concept signed_integral = integral<_Tp> && is_signed_v<_Tp>;
template <class _Tp>
concept unsigned_integral = integral<_Tp> && is_unsigned_v<_Tp>;
template <class _Tp>
concept floating_point = is_floating_point_v<_Tp>;

}  // namespace std
