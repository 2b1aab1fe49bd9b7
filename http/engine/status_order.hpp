// The payload of an item in the lane of statuses.
#pragma once

#include <optional>
#include <string>

#include "actors/rules/status/standing.hpp"
#include "http/json/view.hpp"

namespace headway::http {

/// Which status is to be written, and what the item that asked for that said at the time.
struct status_order {
  lane_name lane;
  std::string source;
  std::string repository;
  std::string repository_id;
  std::string head;
  std::string branch;
  bool of_branch = false;  ///< It is that of a branch's push.
  rules::testimony said;
};

/// The item must have a testimony.
[[nodiscard]] status_order status_order_for(const item& about);
[[nodiscard]] std::string status_order_json(const item& about);
[[nodiscard]] std::optional<status_order> read_status_order(const json_view& payload);

}  // namespace headway::http
