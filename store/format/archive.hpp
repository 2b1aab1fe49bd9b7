// The encoding of values: fields in a fixed order, with no names or tags.
// Integers are zigzag varints, text, lists and counts follow their length, and an optional its presence.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "store/backend/backend.hpp"
#include "store/base/named.hpp"
#include "store/base/time.hpp"

namespace headway::store {

/// `fields(archive, record)`, found by argument, lists a record's fields for both archives.
/// Only a record that ends its row may have `added` fields, since nothing else shows where they stop.
class encoder {
public:
  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }

  /// Fields that a record has gained since format 1. Those at its end that are `T{}` are left out, so a
  /// record has one encoding, whichever release wrote it.
  template <class... T>
  void added(const T&... values) {
    (put_added(values), ...);
  }

  std::string take() {
    out_.resize(std::exchange(size_, 0) - std::exchange(dispensable_, 0));
    return std::move(out_);
  }

private:
  static constexpr std::size_t max_varint_size = 10;
  /// Room for most records and their seal, so that they take one allocation.
  static constexpr std::size_t growth = 320;

  /// Where that many more bytes may be written.
  char* room_for(std::size_t bytes) {
    if (out_.size() - size_ < bytes) [[unlikely]]
      out_.resize(2 * size_ + bytes + growth);
    return &out_[size_];
  }

  template <class T>
  void put_added(const T& value) {
    const std::size_t start = size_;
    put(value);
    dispensable_ = value == T{} ? dispensable_ + size_ - start : 0;
  }

  void put(std::integral auto value) {
    const auto wide = static_cast<std::int64_t>(value);
    auto bits = (static_cast<std::uint64_t>(wide) << 1U) ^ static_cast<std::uint64_t>(wide >> 63);
    char* next = room_for(max_varint_size);
    for (; bits >= 0x80; bits >>= 7U) *next++ = static_cast<char>(bits | 0x80U);
    *next++ = static_cast<char>(bits);
    size_ = static_cast<std::size_t>(next - out_.data());
  }
  void put(described_enum auto value) { put(std::to_underlying(value)); }
  void put(duration span) { put(span.count()); }
  void put(time_point time) { put(time.time_since_epoch().count()); }
  void put(const std::string& text) {
    put(text.size());
    size_ += text.copy(room_for(text.size()), text.size());
  }
  template <class T, class Tag>
  void put(const named<T, Tag>& name) {
    put(name.value);
  }
  template <class A, class B>
  void put(const std::pair<A, B>& both) {
    (*this)(both.first, both.second);
  }
  template <class T>
  void put(const std::optional<T>& maybe) {
    put(maybe.has_value());
    if (maybe) put(*maybe);
  }
  template <class A, class B>
  void put(const std::variant<A, B>& either) {
    put(either.index() == 1);
    std::visit(*this, either);
  }
  template <class T>
  void put(const std::vector<T>& list) {
    put(list.size());
    for (const T& each : list) put(each);
  }
  template <class E, class T>
  void put(const per<E, T>& table) {
    put(table.values.size());
    for (const T& each : table.values) put(each);
  }
  template <class T>
    requires std::is_class_v<T>
  void put(const T& record) {
    fields(*this, record);
  }

  std::string out_;
  std::size_t size_ = 0;         ///< How much of `out_` has been written.
  std::size_t dispensable_ = 0;  ///< The bytes at its end that are added fields at their defaults.
};

/// Throws `damaged` for any input that no encoder writes.
class decoder {
public:
  explicit decoder(std::string_view in) : rest_{in} {}

  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }

  /// A record that ends early leaves these as they are.
  template <class... T>
  void added(T&... values) {
    ((rest_.empty() ? void() : get(values)), ...);
  }

  std::string_view rest() const { return rest_; }

private:
  static void expect(bool holds) {
    if (!holds) throw damaged{"it is not a well-formed record"};
  }

  std::int64_t integer() {
    std::uint64_t bits = 0;
    for (unsigned shift = 0;; shift += 7) {
      expect(!rest_.empty() && shift < 64);
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      bits |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<std::int64_t>((bits >> 1U) ^ -(bits & 1U));
    }
  }

  std::size_t at_most(std::size_t most) {
    const std::int64_t value = integer();
    expect(value >= 0 && std::cmp_less_equal(value, most));
    return static_cast<std::size_t>(value);
  }

  /// Every element takes at least a byte, so a damaged length cannot ask for much memory.
  std::size_t length() {
    const std::size_t count = at_most(rest_.size());
    expect(count <= rest_.size());
    return count;
  }

  template <std::integral T>
  void get(T& value) {
    const std::int64_t wide = integer();
    expect(std::in_range<T>(wide));
    value = static_cast<T>(wide);
  }
  void get(bool& flag) { flag = at_most(1) == 1; }
  template <described_enum E>
  void get(E& value) {
    value = static_cast<E>(at_most(enumerators<E>.size() - 1));
  }
  void get(duration& span) { span = duration{integer()}; }
  void get(time_point& time) { time = time_point{time_point::duration{integer()}}; }
  void get(std::string& text) {
    const std::size_t size = length();
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  template <class T, class Tag>
  void get(named<T, Tag>& name) {
    get(name.value);
  }
  template <class A, class B>
  void get(std::pair<A, B>& both) {
    (*this)(both.first, both.second);
  }
  template <class T>
  void get(std::optional<T>& maybe) {
    if (at_most(1) == 1) get(maybe.emplace());
  }
  template <class A, class B>
  void get(std::variant<A, B>& either) {
    if (at_most(1) == 1)
      get(either.template emplace<B>());
    else
      get(either.template emplace<A>());
  }
  template <class T>
  void get(std::vector<T>& list) {
    list.resize(length());
    for (T& each : list) get(each);
  }
  /// The enumeration may have grown since.
  template <class E, class T>
  void get(per<E, T>& table) {
    for (T& each : std::span{table.values}.first(at_most(table.values.size()))) get(each);
  }
  template <class T>
    requires std::is_class_v<T>
  void get(T& record) {
    fields(*this, record);
  }

  std::string_view rest_;
};

}  // namespace headway::store
