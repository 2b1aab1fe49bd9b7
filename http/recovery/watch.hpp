#pragma once

#include <map>
#include <memory>
#include <vector>

#include "http/base/chores.hpp"
#include "http/engine/async_engine.hpp"
#include "http/forges/forge_api.hpp"
#include "http/forges/source.hpp"

namespace headway::http {

/// All that the sources ask of their forges: `verify_head`, the head reconciler and the recovery of
/// deliveries. Each source has one client for these. One thread at a time may use it.
class forge_watch {
public:
  explicit forge_watch(boost::asio::any_io_executor executor)
      : executor_{std::move(executor)}, chores_{executor_} {}

  /// `engine_settings::head_lookups` for these sources.
  [[nodiscard]] std::map<std::string, head_lookup> head_lookups(const std::vector<source>& sources);
  /// Starts their chores, in place of any others. Each makes a pass at once, and then after every `interval`.
  void start(const async_engine& queue, const std::vector<source>& sources);
  /// Refuses all look-ups, and returns once no chore uses the engine any more.
  [[nodiscard]] task<> stop();

private:
  struct connection {
    std::string provider;
    api_settings settings;
    std::shared_ptr<forge_api> forge;
  };

  /// The same as before unless the settings differ, so that a reload forgets no rate limit.
  std::shared_ptr<forge_api> client_of(const source& from);

  boost::asio::any_io_executor executor_;
  std::map<std::string, connection> connections_;
  std::stop_source end_lookups_;
  chores chores_;
};

}  // namespace headway::http
