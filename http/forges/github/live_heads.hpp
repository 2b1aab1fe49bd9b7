#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include "actors/engine.hpp"
#include "http/forges/source.hpp"

namespace headway::http::github {

/// `engine_options::head_lookups`, for the sources that have `verify_head`. They ask GitHub on this
/// executor, and must not outlive its context. Request `stop` before the engine goes: that refuses all
/// look-ups at once, so that none holds on to an actor.
[[nodiscard]] std::map<std::string, head_lookup> head_lookups(const boost::asio::any_io_executor& executor,
                                                              const std::vector<source>& sources,
                                                              const std::stop_token& stop);

}  // namespace headway::http::github
