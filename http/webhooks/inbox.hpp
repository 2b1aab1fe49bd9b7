#pragma once

#include <vector>

#include "http/engine/async_engine.hpp"
#include "http/metrics/metrics.hpp"
#include "http/webhooks/receive.hpp"
#include "http/wire/handler.hpp"

namespace headway::http {

/// The source that a webhook is posted to.
[[nodiscard]] result<const source*> source_of(const std::vector<source>& sources, const request& head);

/// Serves the webhook port: `POST /hooks/{source}`.
class inbox {
public:
  /// An `open` inbox checks no signature.
  inbox(const async_engine& api, std::vector<source> sources, bool open, metrics& counted);

  /// The port's admission.
  [[nodiscard]] result<handler> admit(const request& head) const;

private:
  [[nodiscard]] task<response> take(const source& from, request message) const;

  const async_engine& api_;
  std::vector<source> sources_;
  bool open_;
  metrics& counted_;
};

/// Spells the delivery's key with the name that its repository has in keys. Gives what must be stored first.
std::optional<repository_name> follow_repository(repository_names& names, delivery& verified);

/// Answers once every lane has its delivery on disk, for each but those that are ignored.
[[nodiscard]] task<result<std::vector<rules::answer>>> enqueue(const async_engine& api,
                                                               std::vector<delivery> verified);

}  // namespace headway::http
