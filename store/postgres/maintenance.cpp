#include "store/postgres/maintenance.hpp"

#include <map>
#include <utility>

#include <fmt/core.h>

#include "store/base/any_stop.hpp"
#include "store/base/text.hpp"
#include "store/postgres/backend.hpp"
#include "store/postgres/election/elector.hpp"

namespace headway::store::postgres {
namespace {

class sole_user {
public:
  sole_user(const database& at, std::uint64_t max_size, open_mode mode)
      : database_name_{at.name()},
        // What it advertises is no URL, so no standby sends it requests.
        elector_{at,
                 {.id = id_, .advertise = "maintenance " + id_.substr(0, 8), .started_at = wall_time()},
                 [this](const election_view& now) { look_for_obstacle(now); }} {
    any_stop{alone_.get_token(), hindered_.get_token()}.wait();
    const auto held = hindered_.stop_requested() ? nullptr : elector_.win(hindered_.get_token());
    if (!held) throw failure{obstacle_};
    store_ = open(at, *held, max_size, mode);
  }

  backend& store() { return *store_; }

private:
  /// A node that was killed still counts for a while, but only one that runs is seen again.
  void look_for_obstacle(const election_view& now) {
    if (hindered_.stop_requested()) return;
    obstacle_ = now.trouble;
    bool alone = true;
    for (const member& other : now.latest.nodes) {
      if (other.id == id_ || !other.present()) continue;
      alone = false;
      if (other.unseen < std::exchange(unseen_[other.id], other.unseen))
        obstacle_ = fmt::format("{} is in use by {}; stop every node first", database_name_,
                                printable(other.advertise));
    }
    if (!obstacle_.empty())
      hindered_.request_stop();
    else if (alone)
      alone_.request_stop();
  }

  std::string database_name_;
  std::string id_ = random_hex(16);
  std::string obstacle_;                    ///< Does not change once `hindered_` is stopped.
  std::map<std::string, duration> unseen_;  ///< By node, in the last round.
  std::stop_source hindered_;
  std::stop_source alone_;
  elector elector_;
  std::unique_ptr<backend> store_;
};

}  // namespace

std::shared_ptr<backend> open_alone(const database& at, std::uint64_t max_size, open_mode mode) {
  const auto owner = std::make_shared<sole_user>(at, max_size, mode);
  return {owner, &owner->store()};
}

}  // namespace headway::store::postgres
