#pragma once

#include <stop_token>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include "http/api/async_engine.hpp"
#include "http/forges/source.hpp"

namespace headway::http::github {

/// Runs the head reconciler of each source that has one, at once and then after every `interval`, until
/// the engine ends its waits.
class reconcile_loop {
public:
  reconcile_loop(const boost::asio::any_io_executor& executor, const async_engine& queue,
                 const std::vector<source>& sources);

  /// Returns once none uses the engine any more.
  [[nodiscard]] task<> ended() const;

private:
  std::vector<std::stop_source> ended_;
};

}  // namespace headway::http::github
