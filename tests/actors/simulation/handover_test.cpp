// Results and outcomes cross from lane to lane exactly once, through kills, crashes and failed writes.
#include <map>
#include <set>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "store/format/body.hpp"
#include "store/view.hpp"
#include "tests/actors/harness/stage.hpp"
#include "tests/actors/simulation/memory_store.hpp"
#include "tests/actors/simulation/world/dice.hpp"

namespace headway::sim {
namespace {

using namespace std::chrono_literals;

const lane_name reviews{"reviews"};
const lane_name results{"results"};
const lane_name statuses{"statuses"};

/// Each item is plain, and so has a subject and an outcome key of its own: nothing hides a loss or a double.
class review_service {
public:
  explicit review_service(std::uint64_t seed) : roll_{seed} {
    server_.faults = {.write = [this](auto) { return choose_fate(); },
                      .read_fails = [this] { return troubled_ && roll_.one_in(40); },
                      .full = [this] { return troubled_ && roll_.one_in(10); }};
  }
  ~review_service() { server_.crash(); }
  review_service(const review_service&) = delete;
  review_service& operator=(const review_service&) = delete;

  void step() {
    if (roll_.one_in(5)) enqueue();
    if (roll_.one_in(3)) claim();
    if (!grants_.empty() && roll_.one_in(2)) report(roll_.member_of(grants_));
    if (roll_.one_in(8)) server_.stall(roll_.up_to(700ms));
    if (!lineages_.empty() && roll_.one_in(3)) {
      const auto& [lane, key] = roll_.member_of(lineages_);
      server_->kill_lineage(lane, key);
    }
    if (roll_.one_in(failed_ ? 3 : 25)) restart();
    for (int count = roll_.one_of({0, 2, 6, 20}); count > 0 && server_.runnable() > 0; --count)
      server_.step(roll_.below(server_.runnable()));
  }

  void settle_and_check() {
    troubled_ = false;
    if (failed_) restart();
    server_.pass(10s);
    CHECK(owed().empty());
    check_results();
    check_outcomes();
  }

  int interrupted = 0;  ///< Handovers that a crash left in the store.

private:
  test::write_fate choose_fate() {
    using enum test::write_fate;
    if (!troubled_ || !roll_.one_in(15)) return synced;
    return roll_.one_of({refused, refused, refused, failed_written, failed_unwritten});
  }

  engine_options options() {
    engine_options made{{.lanes = {{.name = reviews, .max_attempts = 2, .lease = 2s, .notices_to = statuses},
                                   {.name = results, .kind = lane_kind::publication},
                                   {.name = statuses}}}};
    made.on_failure = [this](const std::string&) { failed_ = true; };
    return made;
  }

  void enqueue() {
    const rules::enqueue asked{{.repository = "acme/app", .number = 7}, pack_body("{}")};
    server_->submit(reviews, lineage_key{std::to_string(roll_.below(4))}, asked, {});
  }

  void claim() {
    server_->claim({.lane = reviews}, reply<grant>{[this](const result<grant>& got) {
                     if (!got || got->items.empty()) return;
                     const item& x = *got->items.front();
                     grants_.push_back(*got);
                     if (grants_.size() > 4) grants_.erase(grants_.begin());
                     lineages_ = {{reviews, x.key},
                                  {results, {"acme/app#7/" + to_string(x.id)}},
                                  {statuses, {"reviews/" + to_string(x.id)}}};
                   }});
  }

  void report(const grant& held) {
    const item_id id = held.items.front()->id;
    const member_report said{.result = rules::reported_result{results, to_string(id)}};
    server_->finish({reviews, held.token, {said}},
                    reply<std::vector<member_result>>{[this, id](const auto& answer) {
                      if (answer && answer->front().state) CHECK(published().contains(id));
                    }});
  }

  void restart() {
    server_.crash();
    failed_ = false;
    interrupted += static_cast<int>(owed().size());
    check_results();
    server_.start();
  }

  std::vector<handover> owed() {
    std::vector<handover> all;
    for (const lane_name& lane : {results, statuses})
      for (handover& each : store::view{disk_}.handovers(lane, "", store::no_limit).found)
        all.push_back(std::move(each));
    return all;
  }

  std::vector<item_ptr> items_in(const lane_name& lane) {
    return store::view{disk_}.list({.lanes = std::vector{lane}, .limit = 10'000}).items;
  }

  std::multiset<item_id> published() {
    std::multiset<item_id> from;
    for (const item_ptr& x : items_in(results))
      for (std::int64_t copy = 0; copy <= x->absorbed; ++copy) from.insert(x->facts.from_item.value());
    return from;
  }

  /// An item is completed if and only if its result is in its lane, or stored on its way there.
  void check_results() {
    std::multiset<item_id> completed;
    for (const item_ptr& x : items_in(reviews))
      if (x->state == item_state::completed) completed.insert(x->id);
    std::multiset<item_id> sent = published();
    for (const handover& each : owed())
      if (each.result) sent.insert(each.about.id);
    CHECK(sent == completed);
  }

  /// In the order of their versions, an item's outcomes are its history.
  void check_outcomes() {
    std::map<lineage_key, std::multimap<item_version, std::string>> told;
    for (const item_ptr& x : items_in(statuses)) told[x->key].emplace(*x->facts.version, x->facts.action);
    for (const item_ptr& x : items_in(reviews)) {
      std::vector<std::string> lived;
      for (const transition& each : x->history)
        if (each.state != item_state::pending && each.state != item_state::retryable)
          lived.emplace_back(name_of(each.state));
      const auto heard = std::views::values(told[{"reviews/" + to_string(x->id)}]);
      CHECK(std::vector(heard.begin(), heard.end()) == lived);
    }
  }

  dice roll_;
  bool troubled_ = true;
  bool failed_ = false;
  std::vector<grant> grants_;
  std::vector<std::pair<lane_name, lineage_key>> lineages_;  ///< Those that the latest claim will touch.
  memory_store disk_;
  test::stage server_{disk_, options()};
};

TEST_CASE("an item is completed if and only if its result is published, and no outcome is lost") {
  int interrupted = 0;
  for (int seed = 1; seed <= 30; ++seed) {
    CAPTURE(seed);
    review_service service(seed);
    for (int step = 0; step < 250; ++step) service.step();
    service.settle_and_check();
    interrupted += service.interrupted;
  }
  CHECK(interrupted > 0);
}

}  // namespace
}  // namespace headway::sim
