#pragma once

#include <map>
#include <memory>
#include <vector>

#include "http/base/chores.hpp"
#include "http/engine/async_engine.hpp"
#include "http/forges/forge_api.hpp"
#include "http/forges/source.hpp"
#include "http/recovery/asker.hpp"

namespace headway::http {

/// All that the sources ask of their forges: the lineages' questions, the head reconciler and the recovery of
/// deliveries. Each source has one client for these. One thread at a time may use it.
class forge_watch {
public:
  explicit forge_watch(boost::asio::any_io_executor executor)
      : executor_{std::move(executor)}, chores_{executor_} {}

  /// `engine_settings::forges` for these sources.
  [[nodiscard]] std::map<std::string, forge_lookup> lookups(const std::vector<source>& sources);
  /// `server_facts::writers_refused` for them.
  [[nodiscard]] std::map<std::string, std::function<std::string()>> refusals_about_writers(
      const std::vector<source>& sources);
  /// Null for a source that has no `api`.
  [[nodiscard]] std::shared_ptr<forge_writer> writer_of(const source& from);
  /// Starts their chores, in place of any others. Each makes a pass at once, and then after every `interval`.
  void start(const async_engine& queue, const std::vector<source>& sources);
  /// Refuses all look-ups, and returns once no chore uses the engine any more.
  [[nodiscard]] task<> stop();

private:
  struct connection {
    std::string provider;
    api_settings settings;
    std::shared_ptr<forge_api> forge;
    std::shared_ptr<forge_asker> asker;
  };

  /// The same as before unless the settings differ, so that a reload forgets no rate limit.
  const connection& connection_of(const source& from);

  boost::asio::any_io_executor executor_;
  std::map<std::string, connection> connections_;
  std::stop_source end_lookups_;
  chores chores_;
};

}  // namespace headway::http
