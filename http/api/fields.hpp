#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "http/json/view.hpp"
#include "http/wire/refused.hpp"
#include "store/base/time.hpp"
#include "store/model/facts.hpp"
#include "store/model/item.hpp"

namespace headway::http {

/// The fields of a request's JSON object. A field that is null counts as not given. One that is
/// unknown, given twice, mistyped or past its limit is thrown as `refused`, by its name.
class fields {
public:
  using names = std::initializer_list<std::string_view>;
  static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

  /// An empty body is an empty object. The text must outlive this.
  fields(std::string_view body, names known);
  fields(const json_view& object, names known);

  /// Whatever it is, null included.
  [[nodiscard]] std::optional<json_view> raw(std::string_view name) const;
  [[nodiscard]] std::optional<json_view> given(std::string_view name) const;

  [[nodiscard]] std::optional<std::string> text(std::string_view name,
                                                std::size_t max_size = max_name_size) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name, std::int64_t least,
                                                    std::int64_t most = unbounded) const;
  [[nodiscard]] std::optional<duration> span(std::string_view name, duration least, duration most) const;
  [[nodiscard]] std::optional<time_point> time(std::string_view name) const;
  [[nodiscard]] std::optional<item_id> id(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;

  /// `lease_revision` and `claim_generation`, which come together or not at all.
  [[nodiscard]] std::optional<review_tuple> tuple() const;

  /// `error`, of which only the end is kept: a long error is cut, so that the report is not refused.
  [[nodiscard]] std::string error_text() const;

  template <described_enum E>
  [[nodiscard]] std::optional<E> choice(std::string_view name) const {
    return text(name).transform([&](const std::string& spelling) { return chosen<E>(name, spelling); });
  }

  template <described_enum E>
  [[nodiscard]] static E chosen(std::string_view name, std::string_view spelling) {
    if (const auto value = enum_named<E>(spelling)) return *value;
    std::string all;
    for (const auto& [value, each] : enumerators<E>) all += (all.empty() ? "" : ", ") + std::string{each};
    reject(name, "must be one of " + all);
  }

  [[noreturn]] static void reject(std::string_view name, std::string_view complaint);

private:
  std::vector<json_view::member> members_;
};

template <class T>
T required(std::string_view name, std::optional<T> value) {
  if (!value) fields::reject(name, "is required");
  return std::move(*value);
}

}  // namespace headway::http
