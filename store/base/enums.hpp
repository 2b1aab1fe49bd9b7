// An enumerator's name is its one spelling, in the API, the configuration and the metrics alike.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>

namespace headway {

template <class E>
concept described_enum = boost::describe::has_describe_enumerators<E>::value;

/// Every enumerator of `E` with its name, in the order of their values, which start at zero.
template <described_enum E>
inline constexpr auto enumerators = []<template <class...> class List, class... Each>(List<Each...>) {
  return std::array{std::pair{Each::value, std::string_view{Each::name}}...};
}(boost::describe::describe_enumerators<E>{});

template <described_enum E>
constexpr std::string_view name_of(E value) {
  return enumerators<E>.at(static_cast<std::size_t>(value)).second;
}

template <described_enum E>
constexpr std::optional<E> enum_named(std::string_view name) {
  for (const auto& [value, spelling] : enumerators<E>)
    if (spelling == name) return value;
  return std::nullopt;
}

/// One `T` for each enumerator of `E`.
template <described_enum E, class T>
struct per {
  std::array<T, enumerators<E>.size()> values{};

  T& operator[](E which) { return values[static_cast<std::size_t>(which)]; }
  const T& operator[](E which) const { return values[static_cast<std::size_t>(which)]; }

  friend bool operator==(const per&, const per&) = default;
};

}  // namespace headway
