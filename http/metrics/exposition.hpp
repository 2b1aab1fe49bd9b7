// The text of `/metrics`.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "actors/inspection.hpp"
#include "http/metrics/metrics.hpp"
#include "http/metrics/recovery_board.hpp"
#include "http/wire/message.hpp"
#include "store/backend/backend.hpp"

namespace headway::http {

/// What is read for each scrape, so that it is as exact as the store and survives a restart.
struct scrape {
  struct lane {
    lane_record stored;
    lane_reading live;
    bool configured = true;
    std::optional<time_point> away_since;       ///< The bot that it forwards to.
    std::optional<time_point> unwritten_since;  ///< The forge that it writes to takes no writes.
    std::string unwritten_source;
    std::string lacked_permission;
    std::vector<std::pair<std::string, std::uint64_t>> rule_matches;
    per<limit_kind, std::int64_t> limited;
    std::int64_t locked_out = 0;
  };

  time_point now;
  store::usage space;
  recovery_board::listing recovery;
  std::map<lane_name, lane> lanes;  ///< Any other lane's series are left out.
};

[[nodiscard]] std::string exposition(const metrics& counted, const scrape& read);

[[nodiscard]] response metrics_response(std::string text);

}  // namespace headway::http
