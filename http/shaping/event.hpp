// What the conditions and templates of a lane can know about an event.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "http/json/view.hpp"
#include "store/model/facts.hpp"

namespace headway::http {

// clang-format off
BOOST_DEFINE_ENUM_CLASS(fact,
  source, event, repository, owner, branch, base, sender, title, text, message, labels,
  bot, draft, merged, fork,  // True or false.
  number, head, key)         // Only in templates.
// clang-format on

[[nodiscard]] constexpr bool is_flag(fact which) {
  return which >= fact::bot && which <= fact::fork;
}

/// A fact, or a JSON Pointer into the payload.
using fact_name = std::variant<fact, std::string>;

/// What only rules ask for, so that it is read only if they do.
struct event_details {
  std::string title;
  std::optional<std::string> text;  ///< Exactly for a comment.
  std::string message;
  std::vector<std::string> labels;
  bool bot = false;
  bool merged = false;
  std::string default_branch;
  std::optional<std::string>
      new_comment;  ///< The id of one that has just been written, and is no part of a review.
};

/// Looks each fact up once, however many rules and lanes ask. All that it is given must outlive it.
class event_view {
public:
  event_view(const item_facts& facts, const json_view& payload,
             std::function<event_details()> read_details = {})
      : facts_{facts}, payload_{payload}, read_details_{std::move(read_details)} {}

  /// None for a fact that the event lacks; several for its labels and its names. A flag is `true` or `false`.
  [[nodiscard]] const std::vector<std::string>& values_of(const fact_name& name);

  [[nodiscard]] const event_details& details();

  /// For an event that was read from the forge's API: the repository's name in the request.
  std::string_view asked_as;

private:
  std::vector<std::string> look_up(fact which);

  const item_facts& facts_;
  const json_view& payload_;
  std::function<event_details()> read_details_;
  std::optional<event_details> details_;
  std::map<fact_name, std::vector<std::string>> known_;
};

}  // namespace headway::http
