#include "actors/lineage.hpp"

#include <algorithm>
#include <list>
#include <tuple>
#include <utility>

#include <caf/send.hpp>
#include <spdlog/spdlog.h>

#include "actors/reader.hpp"
#include "actors/rules/decide.hpp"
#include "actors/rules/turn.hpp"
#include "actors/writer.hpp"

namespace headway::actors {
namespace {

/// How many requests that have queued up may share one write.
constexpr std::size_t max_shared_write = 64;

void set_checked(rules::command& asked, const rules::head_check& checked) {
  std::visit(
      [&](auto& each) {
        if constexpr (requires { each.checked; }) each.checked = checked;
      },
      asked);
}

void set_known(rules::command& asked, const store::delivery_record& known) {
  std::visit(
      [&](auto& each) {
        if constexpr (requires { each.known; }) each.known = known;
      },
      asked);
}

class lineage_host {
public:
  lineage_host(lineage_actor::pointer self, context_ptr shared, const lane_policy& policy, lineage_key key)
      : self_{self}, shared_{std::move(shared)}, policy_{policy}, key_{std::move(key)} {}

  void start(lineage_start how) {
    if (how == lineage_start::empty) state_.emplace(policy_, key_);
    if (how != lineage_start::after_death) return;
    told_supervisor_.reset();
    jobs_.push_back({.asked = rules::tidy{}, .counted = false});
    doing_ = lineage_activity::writing;
    self_->request(shared_->writer, caf::infinite, msg::commit{}).then([this](const msg::committed&) {
      resume();
    });
  }

  void take(rules::command asked, reply<rules::answer> answer) {
    jobs_.push_back({std::move(asked), std::move(answer)});
    if (doing_ == lineage_activity::idle) resume();
  }

  void hear(const msg::forge_answer& said) {
    if (said.checked.failed) shared_->options.watcher->failed_open(policy_.name);
    set_checked(jobs_.front().asked, said.checked);
    resume();
  }

  void hear(const msg::verdict& said) {
    if (said.kind == msg::verdict_kind::committed) adopt(std::move(in_flight_.front()));
    if (said.kind == msg::verdict_kind::out_of_date) state_.reset();
    in_flight_.clear();
    drop_job();
    resume();
  }

  lineage_reading read() const { return {doing_, jobs_.size(), state_}; }

private:
  struct job {
    rules::command asked;
    reply<rules::answer> answer;
    bool counted = true;  ///< The lane sent it, and waits to hear that it is over.
  };

  /// Works until it has to wait for something.
  void resume() {
    doing_ = lineage_activity::idle;
    while (doing_ == lineage_activity::idle && !jobs_.empty()) step();
    speak();
  }

  /// Tells the lane and the supervisor before it answers, so that whatever is asked next finds them
  /// up to date.
  void speak() {
    if (!std::exchange(changed_, false)) return;
    announce();
    for (auto& deliver : std::exchange(answers_, {})) deliver();
  }

  void step() {
    const rules::command& asked = jobs_.front().asked;
    if (!state_) {
      load();
    } else if (const auto wanted = recalled_ ? std::nullopt : rules::needs_of(*state_, asked)) {
      recall(*wanted);
    } else if (!ask_forge(asked)) {
      decide();
    }
  }

  void load() {
    doing_ = lineage_activity::reading;
    const auto look = [policy = &policy_, key = key_](store::view& stored) {
      const stored_lineage found = stored.lineage(policy->name, key);
      return std::pair{rules::lineage{*policy, key, found}, found.unreadable};
    };
    read_then(self_, *shared_, look, [this](result<std::pair<rules::lineage, int>> found) {
      if (found) {
        std::tie(state_, unreadable_) = std::move(*found);
        if (unreadable_ > 0)
          spdlog::error("{} records of {} in lane {} are damaged and left out; run headway check",
                        unreadable_, key_.value, policy_.name.value);
        changed_ = true;
        speak();
      } else {
        finish_job(std::unexpected{found.error()});
      }
      resume();
    });
  }

  void recall(const rules::needs& wanted) {
    doing_ = lineage_activity::reading;
    const auto look = [wanted, lane = policy_.name, key = key_](store::view& stored) {
      return rules::recalled{wanted.from_tuple
                                 ? stored.from_tuple(lane, key, *wanted.from_tuple, wanted.tuple_limit)
                                 : stored.items(wanted.items),
                             stored.imported_among(lane, wanted.legacy_keys)};
    };
    read_then(self_, *shared_, look, [this](result<rules::recalled> found) {
      if (found)
        recalled_ = std::move(*found);
      else
        finish_job(std::unexpected{found.error()});
      resume();
    });
  }

  /// False if the forge need not be asked.
  bool ask_forge(const rules::command& asked) {
    const auto& lookups = shared_->options.head_lookups;
    const item_ptr about = lookups.empty() ? nullptr : rules::unchecked_head(*state_, asked);
    const auto lookup = about ? lookups.find(about->facts.source) : lookups.end();
    if (lookup == lookups.end()) return false;
    doing_ = lineage_activity::asking_forge;
    lookup->second(*about, reply<std::string>{[self = lineage_actor{self_}](const result<std::string>& head) {
      caf::anon_send(self, msg::forge_answer{{!head, head.value_or("")}});
    }});
    return true;
  }

  result<rules::decision> decide_on(const rules::lineage& state, const rules::command& asked) {
    return rules::decide(state, asked,
                         {shared_->now(), shared_->ledger->serials().draw(rules::serials_for(asked)),
                          std::exchange(recalled_, std::nullopt).value_or(rules::recalled{})});
  }

  void decide() {
    const rules::command& asked = jobs_.front().asked;
    // The supervisor repeats an expiry until it hears that the lease is gone.
    if (std::holds_alternative<rules::expire>(asked)) told_supervisor_.reset();
    result<rules::decision> made = decide_on(*state_, asked);
    if (!made) {
      finish_job(std::unexpected{std::move(made.error())});
    } else if (!made->change) {
      finish_job(std::move(made->reply));
    } else if (is_visit(jobs_.front()) && made->reply.item) {
      propose(std::move(*made));
    } else {
      in_flight_.push_back(std::move(*made));
      add_queued_arrivals();
      write();
    }
  }

  /// Each is decided on the state that the one before it would leave. If that one is not committed,
  /// the store refuses this one's stamp, and it is decided again.
  void add_queued_arrivals() {
    for (auto next = std::next(jobs_.begin()); next != jobs_.end() && in_flight_.size() < max_shared_write;
         ++next) {
      const rules::decision& last = in_flight_.back();
      const bool arrival = std::holds_alternative<rules::enqueue>(next->asked) ||
                           std::holds_alternative<rules::publish>(next->asked);
      if (!arrival || last.unfinished || !last.change->after || rules::needs_of(last.next, next->asked))
        return;
      result<rules::decision> made = decide_on(last.next, next->asked);
      if (!made || !made->change) return;
      in_flight_.push_back(std::move(*made));
    }
  }

  void write() {
    doing_ = lineage_activity::writing;
    msg::commit asked;
    for (rules::decision& each : in_flight_)
      asked.transactions.emplace_back().emplace_back(std::move(*each.change));
    self_->request(shared_->writer, caf::infinite, std::move(asked)).then([this](const msg::committed& done) {
      std::vector<rules::decision> decided = std::exchange(in_flight_, {});
      for (std::size_t n = 0; n < decided.size(); ++n) {
        if (done.results[n].status != store::commit_status::done) {
          not_committed(done.results[n]);
          break;
        }
        if (!decided[n].unfinished) finish_job(std::move(decided[n].reply));
        adopt(std::move(decided[n]));
      }
      resume();
    });
  }

  void not_committed(const store::commit_result& failed) {
    auto* visit = std::get_if<rules::claim>(&jobs_.front().asked);
    if (failed.known) {
      redeliver(*failed.known);
    } else if (failed.status == store::commit_status::conflict) {
      state_.reset();
    } else if (visit && failed.status == store::commit_status::refused && !state_->publishes() &&
               !fails_open(*visit)) {
      shared_->options.watcher->failed_open(policy_.name);
      visit->checked = {.failed = true};
    } else {
      finish_job(refusal_for(failed));
    }
  }

  /// A known delivery is a matter for the lineage that has its item, which is usually this one.
  void redeliver(const store::delivery_record& known) {
    job& again = jobs_.front();
    set_known(again.asked, known);
    if (known.lane == policy_.name && known.key == key_) return;
    if (const auto lane = shared_->lanes.find(known.lane); lane != shared_->lanes.end()) {
      self_->send(lane->second, msg::submit{known.key, std::move(again.asked), std::move(again.answer)});
      drop_job();
    } else {
      finish_job(rules::answer{known.lane, known.key, known.item, nullptr, rules::enqueue_status::duplicate});
    }
  }

  void propose(rules::decision made) {
    doing_ = lineage_activity::proposing;
    if (unreadable_ > 0) shared_->options.watcher->failed_open(policy_.name);
    // What was settled before this must reach the lane first, or it would undo the claim's effect there.
    speak();
    self_->send(lane(), msg::proposal{key_, made.reply.item, std::move(made.change), made.reply.changed > 0});
    in_flight_.push_back(std::move(made));
  }

  void adopt(rules::decision made) {
    state_ = std::move(made.next);
    changed_ = true;
    if (made.untidy && jobs_.size() <= 1) jobs_.push_back({.asked = rules::tidy{}, .counted = false});
  }

  void finish_job(result<rules::answer> outcome) {
    job& done = jobs_.front();
    if (const auto* visit = std::get_if<rules::claim>(&done.asked)) {
      answers_.emplace_back([this, troubled = !outcome || fails_open(*visit)] {
        self_->send(lane(), msg::proposal{.key = key_, .troubled = troubled});
      });
    } else {
      answers_.emplace_back([answer = std::move(done.answer), outcome = std::move(outcome)]() mutable {
        answer(std::move(outcome));
      });
    }
    drop_job();
  }

  void drop_job() {
    handled_ += jobs_.front().counted ? 1 : 0;
    jobs_.pop_front();
    changed_ = true;
  }

  void announce() {
    msg::settled now{.key = key_, .loaded = state_.has_value(), .handled = handled_, .idle = jobs_.empty()};
    if (state_) {
      msg::holding held = holding_of(*state_);
      now.next = state_->record().next;
      now.items = state_->size();
      now.leased = !held.items.empty();
      if (told_supervisor_ != held.items) {
        told_supervisor_ = held.items;
        self_->send(shared_->supervisor, std::move(held));
      }
    }
    self_->send(lane(), std::move(now));
  }

  static bool is_visit(const job& x) { return std::holds_alternative<rules::claim>(x.asked); }
  static bool fails_open(const rules::claim& visit) { return visit.checked && visit.checked->failed; }
  const lane_actor& lane() const { return shared_->lanes.at(policy_.name); }

  lineage_actor::pointer self_;
  context_ptr shared_;
  const lane_policy& policy_;
  lineage_key key_;

  std::optional<rules::lineage> state_;  ///< As committed; nothing while it has to be loaded.
  int unreadable_ = 0;
  lineage_activity doing_ = lineage_activity::idle;
  std::list<job> jobs_;
  std::optional<rules::recalled> recalled_;  ///< For the first job.
  std::vector<rules::decision> in_flight_;   ///< For the first jobs, one each.

  bool changed_ = false;  ///< Since the lane last heard.
  std::uint64_t handled_ = 0;
  std::optional<std::vector<msg::leased_item>> told_supervisor_{std::in_place};
  std::vector<std::move_only_function<void()>> answers_;  ///< Held back until `announce`.
};

}  // namespace

lineage_actor::behavior_type lineage_behavior(lineage_actor::pointer self, context_ptr shared,
                                              const lane_policy* policy, lineage_key key,
                                              lineage_start start) {
  const auto host = std::make_shared<lineage_host>(self, std::move(shared), *policy, std::move(key));
  host->start(start);
  return {[host](msg::submit& x) { host->take(std::move(x.asked), std::move(x.answer)); },
          [host](msg::visit& x) { host->take(std::move(x.asked), {}); },
          [host](const msg::verdict& x) { host->hear(x); },
          [host](const msg::forge_answer& x) { host->hear(x); },
          [host](const inspect_lineage& x) { x.answer(host->read()); }};
}

msg::holding holding_of(const rules::lineage& state) {
  msg::holding held{state.policy().name, state.key(), {}};
  for (const item_ptr& each : state.leased())
    held.items.push_back({each, rules::staleness_of(state, each).has_value()});
  return held;
}

}  // namespace headway::actors
