#pragma once

#include <set>
#include <vector>

#include "http/recovery/queue_access.hpp"

namespace headway::test {

/// No head ever becomes current by itself here, as if each that is enqueued were superseded at once.
struct recorded_queue : http::queue_access {
  http::task<result<http::pull_standing>> standing_of(lane_name, lineage_key, std::string head) override {
    co_return http::pull_standing{.current = current.contains(head), .open = open, .told_at = told_at};
  }
  http::task<result<std::set<lane_name>>> lanes_with(std::string delivery_id) override {
    std::set<lane_name> lanes;
    if (ids.contains(delivery_id)) lanes.insert({"webhooks"});
    co_return lanes;
  }
  http::task<result<void>> enqueue(std::vector<http::delivery> made) override {
    if (full) co_return refuse(refusal_code::store_full, "full");
    enqueued.push_back(made.front().facts.head);
    ids.insert(made.front().facts.delivery_id);
    last = made.front().facts;
    co_return result<void>{};
  }
  http::task<result<void>> try_again(item_ptr) override {
    co_return refuse(refusal_code::wrong_state, "nothing has failed");
  }
  http::task<std::string> load_cursor() override { co_return cursor; }
  http::task<> store_cursor(std::string reached) override {
    cursor = std::move(reached);
    co_return;
  }

  std::set<std::string> current;
  std::vector<std::string> enqueued;  ///< Their heads.
  item_facts last;
  std::set<std::string> ids;
  std::string cursor;
  bool full = false;
  bool open = false;
  std::optional<time_point> told_at;
};

}  // namespace headway::test
