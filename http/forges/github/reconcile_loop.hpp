#pragma once

#include <future>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include "http/api/async_engine.hpp"
#include "http/forges/source.hpp"

namespace headway::http::github {

/// Runs the head reconciler of each source that has one, at once and then after every `interval`, until
/// the service ends its waits.
class upkeep {
public:
  upkeep(const boost::asio::any_io_executor& executor, const service& queue,
         const std::vector<source>& sources);

  /// Returns once none uses the service any more.
  [[nodiscard]] task<> ended() const;

private:
  std::vector<std::future<void>> running_;
};

}  // namespace headway::http::github
