// What the tests of the actors share: an engine on a stage and a real store, and short ways to ask it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "store/view.hpp"
#include "tests/actors/harness/stage.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::test {

using namespace std::chrono_literals;

using strings = std::vector<std::string>;

/// An answer that may not have come yet.
template <class T>
class awaited {
public:
  [[nodiscard]] reply<T> to_here() const {
    return reply<T>{[slot = slot_](result<T> answer) { *slot = std::move(answer); }};
  }

  [[nodiscard]] bool answered() const { return slot_->has_value(); }

  /// The refusal's code, `ok`, or `unanswered`.
  [[nodiscard]] std::string code() const {
    if (!answered()) return "unanswered";
    return std::string{**slot_ ? "ok" : name_of((*slot_)->error().code)};
  }

  /// Fails the test unless the request has succeeded.
  [[nodiscard]] T get() const {
    REQUIRE(code() == "ok");
    return (*slot_)->value();
  }

private:
  std::shared_ptr<std::optional<result<T>>> slot_ = std::make_shared<std::optional<result<T>>>();
};

/// Counts what the engine tells its observer.
struct tally final : observer {
  void synced(const commit_sample&) override { ++commits; }
  void committed(const store::lineage_change& change) override;
  void failed_open(const lane_name&) override { ++failures_open; }
  void restarted(const lane_name&) override { ++restarts; }

  int commits = 0;
  int failures_open = 0;
  int restarts = 0;
  std::size_t most_items_changed = 0;  ///< By one decision.
};

/// The lane `work`: leases of 10 s, three attempts, and retries after 4 s, doubled up to 6 s.
[[nodiscard]] engine_options usual_options();

/// A replaceable item of the source `forge`. Its head is also its delivery id and its payload.
[[nodiscard]] rules::enqueue push(const std::string& head, std::int64_t version);

/// A plain item, named likewise.
[[nodiscard]] rules::enqueue comment(const std::string& name);

/// The names of a grant's items.
[[nodiscard]] strings names_in(const grant& granted);

/// Each request runs the actors until they rest, so its answer is there unless it has to wait.
class rig {
public:
  explicit rig(engine_options options = usual_options());

  awaited<rules::answer> submit(std::optional<std::string> key, rules::command asked);

  /// Submits what must succeed, and gives the id of its item.
  item_id add(const std::string& key, rules::command asked);

  awaited<grant> ask(claim_request asked);
  grant claim(std::size_t max_items = 1) { return ask({.max_items = max_items}).get(); }
  awaited<heartbeat_reply> heartbeat(const grant& held, wait_limit wait = {});
  awaited<std::vector<member_result>> report(const grant& held, std::vector<member_report> reports);

  /// Reports on all members, and gives the state or the code that the first got, or the whole.
  std::string finish(const grant& held, outcome reported = outcome::completed);

  awaited<void> set_paused(bool paused);
  void kill(const std::string& key);
  void restart();

  [[nodiscard]] lane_reading lane();
  [[nodiscard]] supervisor_reading supervisor();

  /// What a lineage's actor is doing, or `stopped`.
  [[nodiscard]] std::string activity_of(const std::string& key);

  // What the store has.
  [[nodiscard]] item stored(item_id id);
  [[nodiscard]] std::string state_of(item_id id);  ///< Or `removed`.
  [[nodiscard]] std::int64_t total_of(total which);
  [[nodiscard]] std::size_t rows_in(store::table table);

  lane_name work{"work"};  ///< Where requests go.
  const temp_folder folder;
  const std::unique_ptr<store::backend> disk;
  const std::shared_ptr<tally> seen = std::make_shared<tally>();
  stage server;
};

}  // namespace headway::test
