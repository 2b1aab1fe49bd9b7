#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "store/base/enums.hpp"
#include "store/base/time.hpp"

namespace headway {

inline constexpr std::size_t max_lineage_key_size = 1024;
inline constexpr std::size_t max_name_size = 256;  ///< Of a delivery id, a head, a worker and the like.

BOOST_DEFINE_ENUM_CLASS(item_role, plain, replaceable, closing, barrier)

/// The sender's own measure of how new an item is. Times and integers are never compared.
using item_version = std::variant<timestamp, std::int64_t>;

/// What the sender said about an item. It never changes. An empty string is a fact not given.
struct item_facts {
  item_role role = item_role::plain;
  std::string source;  ///< Empty for an item posted to the API.
  std::string delivery_id;
  std::string event;  ///< Only items of one event cover each other.
  std::string action;
  std::string repository;
  std::optional<std::int64_t> number;
  std::optional<item_version> version;
  std::string head;
  std::string before;    ///< The head that this one replaced.
  bool reopens = false;  ///< It reopens a pull request, so a close of the same version may precede it.

  friend bool operator==(const item_facts&, const item_facts&) = default;
};

}  // namespace headway
