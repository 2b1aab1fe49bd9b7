#include "store/postgres/maintenance.hpp"

#include <algorithm>

#include <fmt/core.h>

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
    const auto held = hindered_.stop_requested() ? nullptr : elector_.win(hindered_.get_token());
    if (!held) throw failure{obstacle_};
    store_ = open(at, *held, max_size, mode);
  }

  backend& store() { return *store_; }

private:
  void look_for_obstacle(const election_view& now) {
    if (hindered_.stop_requested()) return;
    const auto other =
        std::ranges::find_if(now.latest.nodes, [&](const member& x) { return x.id != id_ && x.present(); });
    obstacle_ = now.trouble;
    if (other != now.latest.nodes.end())
      obstacle_ = fmt::format("{} is in use by {}; stop every node first (one that was killed counts for {})",
                              database_name_, printable(other->advertise), format_duration(leader_period));
    if (!obstacle_.empty()) hindered_.request_stop();
  }

  std::string database_name_;
  std::string id_ = random_hex(16);
  std::string obstacle_;  ///< Does not change once `hindered_` is stopped.
  std::stop_source hindered_;
  elector elector_;
  std::unique_ptr<backend> store_;
};

}  // namespace

std::shared_ptr<backend> open_alone(const database& at, std::uint64_t max_size, open_mode mode) {
  const auto owner = std::make_shared<sole_user>(at, max_size, mode);
  return {owner, &owner->store()};
}

}  // namespace headway::store::postgres
