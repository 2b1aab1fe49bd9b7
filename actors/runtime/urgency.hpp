// Arrivals go ahead of other work: a forge is waiting for its 202, and a worker's batch can wait.
//
// The messages that carry an arrival have CAF's high priority, and so do the answers to them. They pass the
// other messages in a mailbox, and the scheduler and the writer go by the same priority.
#pragma once

#include <utility>

#include <caf/message_priority.hpp>
#include <caf/send.hpp>
#include <caf/timespan.hpp>

#include "actors/runtime/protocol.hpp"

namespace headway::actors {

enum class urgency { normal, urgent };

[[nodiscard]] inline urgency urgency_of(const rules::command& asked) {
  return rules::is_arrival(asked) ? urgency::urgent : urgency::normal;
}

/// Sends a command to its lane, or on to its lineage.
void submit_to(const auto& receiver, msg::submit&& message) {
  if (urgency_of(message.asked) == urgency::urgent)
    caf::anon_send<caf::message_priority::high>(receiver, std::move(message));
  else
    caf::anon_send(receiver, std::move(message));
}

/// Asks the reader or the writer, and waits for as long as that takes.
[[nodiscard]] auto request(auto* self, const auto& receiver, urgency how, auto message) {
  if (how == urgency::urgent)
    return self->template request<caf::message_priority::high>(receiver, caf::infinite, std::move(message));
  return self->request(receiver, caf::infinite, std::move(message));
}

}  // namespace headway::actors
