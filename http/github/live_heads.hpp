#pragma once

#include <map>
#include <string>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include "actors/engine.hpp"
#include "http/hooks/source.hpp"

namespace headway::http::github {

/// `engine_options::head_lookups`, for the sources that have `verify_head`. They ask GitHub on this
/// executor, and must not outlive its context.
[[nodiscard]] std::map<std::string, head_lookup> head_lookups(const boost::asio::any_io_executor& executor,
                                                              const std::vector<source>& sources);

}  // namespace headway::http::github
