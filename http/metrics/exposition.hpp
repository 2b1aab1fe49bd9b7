// The text of `/metrics`.
#pragma once

#include <map>
#include <string>

#include "actors/readings.hpp"
#include "http/metrics/metrics.hpp"
#include "store/backend.hpp"

namespace headway::http {

/// What is read for each scrape, so that it is as exact as the store and survives a restart.
struct scrape {
  struct lane {
    lane_record stored;
    lane_reading live;
  };

  time_point now;
  store::usage space;
  std::map<lane_name, lane> lanes;  ///< Any other lane's series are left out.
};

[[nodiscard]] std::string exposition(const metrics& counted, const scrape& read);

}  // namespace headway::http
