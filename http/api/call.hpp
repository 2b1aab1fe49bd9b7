// A request that has found its route. What is wrong with it is thrown as `refused`.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "http/api/access.hpp"
#include "http/engine/async_engine.hpp"
#include "http/wire/handler.hpp"
#include "http/wire/refused.hpp"

namespace headway::http {

using text_map = std::map<std::string, std::string, std::less<>>;

struct call {
  const async_engine& api;
  const token& caller;
  request message;
  text_map path;                      ///< The values of the pattern's `{names}`, decoded.
  text_map query;                     ///< Decoded. One that is empty counts as not given.
  const lane_policy* lane = nullptr;  ///< That of `{lane}`: it exists, and the caller may use it.

  /// Refuses any query parameter but these.
  void expect_query(std::initializer_list<std::string_view> known) const;
  [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const;
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view name, std::int64_t least,
                                                   std::int64_t most) const;
  [[nodiscard]] bool flag(std::string_view name) const;
  /// `what` says where the id should have come from.
  [[nodiscard]] std::optional<item_id> id(std::string_view name, std::string_view what) const;
  /// The parameter `cursor` of a list of items.
  [[nodiscard]] std::optional<item_id> cursor() const {
    return id("cursor", "the `next` of an earlier page");
  }

  /// A lane that exists and that the caller may use.
  [[nodiscard]] const lane_policy& lane_named(const lane_name& name) const;
  /// The key as it is stored, whichever name of its repository it is given with, in any letter case.
  [[nodiscard]] task<lineage_key> lineage_named(std::string key) const;

  void expect_kind(lane_kind kind) const;
  /// Refuses a legacy key once the lane's window for them has closed.
  void expect_legacy_window() const;
};

struct route {
  std::string_view method;
  std::string_view pattern;    ///< Such as `/v1/lanes/{lane}/claim`.
  std::optional<scope> needs;  ///< Without one, any token will do.
  std::function<task<response>(call&)> run;
  bool repeatable = false;           ///< Sending it twice does no harm, as with any `GET`.
  std::string_view repeatable_with;  ///< Or it does none if its body has this field.
  bool long_poll = false;
};

/// Refuses a lane that is there only because it still has items.
void expect_configured(const lane_policy& lane);
/// Also refuses the lane of statuses, where an item could have any commit shown as passed.
void expect_open_to_items(const lane_policy& lane);

/// The lane, if it exists and the token reaches it.
[[nodiscard]] result<const lane_policy*> admit_to_lane(const engine& queue, const token& caller,
                                                       const lane_name& name);

}  // namespace headway::http
