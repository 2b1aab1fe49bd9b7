#pragma once

#include <string>

#include "http/forges/payload_facts.hpp"

namespace headway::http {

/// `kind` names the event if the payload does not.
[[nodiscard]] parsed_webhook read_gitlab_payload(std::string kind, const json_view& payload);

[[nodiscard]] event_details read_gitlab_details(const item_facts& facts, const json_view& payload);

}  // namespace headway::http
