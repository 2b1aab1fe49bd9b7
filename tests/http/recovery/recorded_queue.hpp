#pragma once

#include <map>
#include <set>
#include <vector>

#include "http/recovery/queue_access.hpp"

namespace headway::test {

/// No head ever becomes current by itself here, as if each that is enqueued were superseded at once.
struct recorded_queue : http::queue_access {
  http::task<result<http::pull_standing>> standing_of(lane_name, lineage_key, std::string head) override {
    co_return http::pull_standing{.current = current.contains(head),
                                  .open = open,
                                  .told_at = told_at,
                                  .base = base,
                                  .has_webhooks = has_webhooks};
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
  http::task<result<std::string>> load_note(std::string name) override { co_return notes[name]; }
  http::task<result<void>> store_note(std::string name, std::string text) override {
    notes[name] = std::move(text);
    co_return result<void>{};
  }

  std::set<std::string> current;
  std::vector<std::string> enqueued;  ///< Their heads.
  item_facts last;
  std::set<std::string> ids;
  std::map<std::string, std::string> notes;
  bool full = false;
  bool open = false;
  std::optional<time_point> told_at;
  std::optional<std::string> base;
  bool has_webhooks = false;
};

}  // namespace headway::test
