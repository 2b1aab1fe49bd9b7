#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "http/forges/api_settings.hpp"
#include "http/forges/own_comments.hpp"
#include "http/shaping/event_rule.hpp"
#include "store/base/enums.hpp"
#include "store/base/text.hpp"
#include "store/model/ids.hpp"

namespace headway::http {

/// Each is an event, such as `pull_request`, or one of its actions, such as `pull_request.opened`.
using event_list = std::vector<std::string>;

/// The role of a draft's replaceable events. For a bot that ignores drafts they must be plain, or
/// they would cover a push that it would have worked on.
BOOST_DEFINE_ENUM_CLASS(draft_role, replaceable, plain)

struct event_route {
  event_list events;
  std::vector<lane_name> lanes;
};

/// Where the `standard` provider finds an item's facts, as JSON Pointers. Empty is nowhere.
struct fact_pointers {
  std::string event = "/type";
  std::string key;
  std::string version;
  std::string head;
  std::string before;
};

/// No forge tells accounts apart by their letter case.
[[nodiscard]] inline bool is_among(const account& who, const std::vector<std::string>& names) {
  return !who.name.empty() && std::ranges::count(names, lower_case(who.name), lower_case) > 0;
}

/// A webhook endpoint's settings, with their defaults.
struct source {
  std::string name = "github";
  std::string provider = "github";             ///< One of `providers()`.
  std::vector<std::string> secrets;            ///< Any of them is accepted. The first is the one that we use.
  std::vector<lane_name> lanes{{"webhooks"}};  ///< Each gets every event that no route takes.
  std::shared_ptr<const shaping_book> shaping = std::make_shared<shaping_book>();
  std::optional<event_list> replaceable;  ///< The provider's own choice, if not given.
  event_list barriers;
  event_list ignore;
  std::vector<event_route> routes;
  draft_role drafts = draft_role::replaceable;
  fact_pointers pointers;
  std::vector<std::string> trusted;  ///< Accounts that are writers in every repository.
  std::optional<api_settings> api;
  std::shared_ptr<own_account> writes_as = std::make_shared<own_account>("");
  bool verify_head = false;                            ///< Needs `api`.
  std::optional<reconciler_settings> head_reconciler;  ///< Needs `api`.
  std::optional<recovery_settings> recovery;           ///< Needs `api`.

  /// The repositories of its `poll`.
  [[nodiscard]] std::vector<std::string> polled() const {
    return head_reconciler && head_reconciler->polls ? head_reconciler->repositories
                                                     : std::vector<std::string>{};
  }

  /// Its own, and those of its routes.
  [[nodiscard]] std::set<lane_name> all_lanes() const {
    std::set<lane_name> all{lanes.begin(), lanes.end()};
    for (const event_route& route : routes) all.insert(route.lanes.begin(), route.lanes.end());
    return all;
  }
};

}  // namespace headway::http
