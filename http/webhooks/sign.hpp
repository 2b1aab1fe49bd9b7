// Webhooks that we send: as a provider would, or on to a bot.
#pragma once

#include <string>

#include "http/forges/source.hpp"
#include "http/wire/message.hpp"
#include "store/base/time.hpp"
#include "store/model/body.hpp"
#include "store/model/refusal.hpp"

namespace headway::http {

struct webhook {
  std::string event;        ///< Such as `pull_request`. If empty, it is told from the payload.
  std::string delivery_id;  ///< If empty, a random one.
  std::string payload;
  body_format format = body_format::json;
};

/// The `POST /hooks/NAME` that the source's provider would send, signed with the first secret if there
/// is one. Refused only if the event is not given and cannot be told.
[[nodiscard]] result<request> signed_request(const source& to, webhook hook, time_point now);

/// The headers with which a body that came from this source passes a bot's own check: those it arrived
/// with, plus what could not be stored (GitLab's token) or has expired (a Standard Webhooks signature).
[[nodiscard]] header_list forwarding_headers(const source& from, const body& stored, time_point now);

}  // namespace headway::http
