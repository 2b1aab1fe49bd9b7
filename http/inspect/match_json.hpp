// A row of the screen for a pull request: what one lane has made of it.
#pragma once

#include <set>

#include <boost/json/array.hpp>

#include "http/inspect/search.hpp"

namespace headway::http {

/// `taken` has those of their locks that some item holds.
[[nodiscard]] boost::json::array matches_json(store::view& stored, const std::vector<match>& matches,
                                              const std::vector<lane_policy>& lanes,
                                              const std::set<std::string>& taken);

}  // namespace headway::http
