#include "tests/actors/simulation/simulation.hpp"

#include <functional>

#include "store/format/keys.hpp"
#include "tests/actors/simulation/memory_store.hpp"
#include "tests/actors/simulation/settings.hpp"
#include "tests/actors/simulation/world/chores.hpp"
#include "tests/actors/simulation/world/forge.hpp"
#include "tests/actors/simulation/world/on_call.hpp"
#include "tests/actors/simulation/world/pipeline.hpp"

namespace headway::sim {
namespace {

using namespace std::chrono_literals;

/// Longer than any actor waits before it tries again what has failed.
constexpr duration recovery_time = 1s;
constexpr int max_drain_rounds = 2000;

class simulation {
public:
  simulation(std::uint64_t seed, findings& out) : roll_{seed}, out_{out} { set_faults(choose_odds(roll_)); }

  /// Whoever still waits is answered while the world is there to hear it.
  ~simulation() { server_.crash(); }
  simulation(const simulation&) = delete;
  simulation& operator=(const simulation&) = delete;

  void step() {
    act();
    // Until the restart, a pass would find in the store what the checker has not learnt.
    if (!written_unseen_) chores_.go_on();
    break_something();
    for (int count = roll_.one_of({0, 1, 3, 10, 30, 100}); count > 0 && server_.runnable() > 0; --count)
      server_.step(roll_.below(server_.runnable()));
    if (server_.runnable() == 0) check_.leases.all_heard(false);
    if (roll_.one_in(60)) {
      // More claims than a limit lets through, so that some are still waiting when all is at rest.
      for (int count = roll_.one_of({0, 12}); count > 0; --count) crew_.claim();
      settle();
    }
    if (roll_.one_in(300)) quiet_spell();
  }

  void drain() {
    set_faults({});
    settle();
    finish_chore();
    wire_.release_stragglers();
    work_off();
    server_.pass(workers::longest_wait);  // Or a careless worker that still waits might take them.
    chores_.move_the_renamed_lane();
    finish_chore();
    pipeline_.publish_the_highest();
    wire_.release_stragglers();
    work_off();
    if (!out_.broken) pipeline_.check_the_highest_are_published();

    // Finished items go first, and then the marks. The clock may have been set back by days.
    for (int round = 0; round < 2; ++round) {
      server_.stall(std::chrono::days{365});
      server_.pass(4s);
    }
    server_.stall(1min);
    settle();
    check_.check_nothing_is_left(disk_);
    out_.require(crew_.waiting() == 0, "every request is answered");
    for (const lane_policy& lane : server_.options.lanes) check_lane_is_empty(lane.name);
  }

  std::size_t digest() const { return disk_.digest(); }

private:
  struct listener final : observer {
    explicit listener(simulation& of) : of{of} {}
    void committed(const store::lineage_change& change) override { of.check_.committed(change); }
    void restarted(const lane_name&) override { of.out_.saw("a lineage died"); }
    void failed_open(const lane_name& lane) override {
      of.out_.saw("a check failed open");
      of.check_.failed_open(lane);
    }

    simulation& of;
  };

  engine_options options() {
    engine_options chosen = choose_options(roll_);
    chosen.watcher = std::make_shared<listener>(*this);
    chosen.on_failure = [this](const std::string&) { failed_ = true; };
    chosen.forges = forge::lookups_of(&forge_);
    return chosen;
  }

  void set_faults(const fault_odds& odds) {
    odds_ = odds;
    full_ = false;
    server_.faults = {.write = [this](auto rows) { return choose_fate(rows); },
                      .read_fails = [this] { return roll_.one_in(odds_.failed_read); },
                      .full = [this] { return full_; }};
  }

  /// The checker could not tell a move that it has not seen from a lineage that was forgotten.
  bool may_hold_a_move(std::span<const store::row> rows) const {
    return std::ranges::all_of(std::array{names_.in_use, names_.other}, [&](const lane_name& lane) {
      return std::ranges::any_of(rows, [prefix = store::key_of(lane)](const store::row& x) {
        return x.in == store::table::lineages && x.key.starts_with(prefix);
      });
    });
  }

  test::write_fate choose_fate(std::span<const store::row> rows) {
    if (roll_.one_in(odds_.refused_write)) return test::write_fate::refused;
    if (!roll_.one_in(odds_.unknown_write)) return test::write_fate::synced;
    written_unseen_ = roll_.one_in(2) && !may_hold_a_move(rows);
    out_.saw(written_unseen_ ? "a failed commit was written" : "a failed commit was not written");
    return written_unseen_ ? test::write_fate::failed_written : test::write_fate::failed_unwritten;
  }

  void act() {
    std::size_t lot = roll_.below(218);
    const auto drawn = [&](std::size_t chances) { return std::exchange(lot, lot - chances) < chances; };
    if (drawn(18)) forge_.act();
    if (drawn(12)) forge_.answer_one(true);
    if (drawn(10)) pipeline_.publish();
    if (drawn(1)) pipeline_.import_rows();
    if (drawn(1)) pipeline_.reconcile();
    if (drawn(3)) pipeline_.set_fence();
    if (drawn(32)) wire_.deliver();
    if (drawn(8)) wire_.redeliver();
    if (drawn(34)) crew_.claim();
    if (drawn(12)) crew_.heartbeat();
    if (drawn(34)) crew_.report();
    if (drawn(2)) operator_.stop_a_run();
    if (drawn(2)) operator_.reload(true);
    if (drawn(2)) operator_.rename_a_lane();
    if (drawn(3)) chores_.move_the_renamed_lane();
    if (drawn(3) && !written_unseen_) chores_.retry_or_cancel_all();
    if (drawn(4)) crew_.report_just_too_late();
    if (drawn(3)) crew_.hang_up();
    if (drawn(8)) operator_.act_on_an_item();
    if (drawn(4)) {
      const lane_name lane = in_.any_lane();
      operator_.set_paused(lane, roll_.one_in(6));
    }
    if (drawn(20)) server_.stall(roll_.up_to(600ms));
    if (drawn(2)) server_.stall(roll_.up_to(8s));
  }

  void break_something() {
    if (roll_.one_in(full_ ? 15 : odds_.fills_up)) full_ = !full_;
    if (const auto& all = check_.lineages(); roll_.one_in(odds_.death) && !all.empty()) {
      const auto& [lane, key] =
          std::next(all.begin(), static_cast<std::ptrdiff_t>(roll_.below(all.size())))->first;
      server_->kill_lineage(lane, key);
    }
    if (roll_.one_in(odds_.clock_jump)) {
      out_.saw("the clock was set");
      check_.clock_was_set();
      server_.set_clock_by(roll_.one_of<duration>({-3h, -90s, -2s, 2s, 90s, 3h}));
    }
    // A server whose commit has failed takes a moment to exit.
    if (roll_.one_in(failed_ ? 4 : odds_.crash)) restart();
  }

  void restart() {
    out_.saw("the server restarted");
    server_.crash();
    failed_ = false;
    if (std::exchange(written_unseen_, false)) check_.catch_up(disk_);
    check_.audit(disk_);
    check_.leases.restarted();
    server_.start();
  }

  /// Runs until nobody waits for the forge.
  void run_freely() {
    for (server_.run(); forge_.has_questions(); server_.run()) forge_.answer_one(false);
  }

  void finish_chore() {
    while (chores_.busy()) {
      run_freely();
      chores_.go_on();
    }
  }

  /// Suspends the faults until the actors are at rest, and checks what can be known only then.
  void settle() {
    const fault_odds odds = std::exchange(odds_, {});
    if (failed_) restart();
    run_freely();
    server_.pass(recovery_time);
    run_freely();
    server_->inspect_supervisor(
        {1000}, reply<supervisor_reading>{[this](const auto& read) { check_.at_rest(*read); }});
    for (const lane_policy& lane : server_.options.lanes)
      server_->inspect_lane(
          lane.name, {}, reply<lane_reading>{[this, &lane](const auto& read) {
            if (read->waiting_claims > 0 && !full_ && server_->find_lane(lane.name)->configured)
              check_.check_nothing_may_run(lane.name, store::view{disk_}.lanes().at(lane.name));
          }});
    server_.run();
    check_.audit(disk_);
    odds_ = odds;
  }

  /// Delivers and completes all there is. Only a claim wakes a lineage that has no parked item.
  void work_off() {
    settle();
    check_.check_is_sound(disk_);
    operator_.reload(false);
    run_freely();
    for (const lane_policy& lane : server_.options.lanes) operator_.set_paused(lane.name, false);
    const auto is_live = [](const auto& each) { return each.second.any(&item::live); };
    for (int round = 0; round < max_drain_rounds && !out_.broken; ++round) {
      while (!wire_.empty()) wire_.deliver();
      crew_.work_faithfully();
      run_freely();
      if (wire_.empty() && std::ranges::none_of(check_.lineages(), is_live)) break;
      operator_.retry_the_parked();
      server_.pass(250ms);
    }
    check_.drained();
  }

  /// All work gets done and retention has its turn, and only then do the stragglers arrive.
  void quiet_spell() {
    const fault_odds odds = odds_;
    set_faults({});
    work_off();
    server_.pass(11s);
    wire_.release_stragglers();
    set_faults(odds);
  }

  void check_lane_is_empty(const lane_name& lane) {
    server_->inspect_lane(lane, {}, reply<lane_reading>{[this, lane](const result<lane_reading>& read) {
                            out_.require(
                                read->running_lineages + read->lineages_with_work + read->waiting_claims == 0,
                                "memory follows live work", lane.value);
                          }});
    server_.run();
  }

  dice roll_;
  findings& out_;
  fault_odds odds_;
  bool full_ = false;
  bool failed_ = false;          ///< The engine has met a commit of unknown fate.
  bool written_unseen_ = false;  ///< And that was written.

  memory_store disk_;
  test::stage server_{disk_, options()};
  checker check_{out_, server_};
  renaming names_ = renaming_in(server_.options);
  scene in_{roll_, server_, check_, out_, names_};
  network wire_{in_};
  workers crew_{in_};
  forge forge_{in_, wire_};
  pipeline pipeline_{in_, wire_, crew_};
  on_call operator_{in_};
  chores chores_{in_};
};

}  // namespace

run_report simulate(std::uint64_t seed, int steps, bool traced) {
  run_report report{{.traced = traced}};
  findings& found = report.found;
  {
    simulation run{seed, found};
    for (int step = 1; step <= steps && !found.broken; ++step) {
      if (traced) fmt::print("step {}\n", step);
      run.step();
    }
    if (!found.broken) run.drain();
    report.digest = run.digest();
  }
  return report;
}

}  // namespace headway::sim
