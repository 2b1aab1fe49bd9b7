#pragma once

#include <exception>
#include <source_location>
#include <string>

#include <caf/scheduled_actor.hpp>
#include <caf/sec.hpp>

#include "store/base/ensure.hpp"

namespace headway::actors {

/// For an actor that is restarted: whoever does that learns the cause, and logs it.
inline void die_if_it_throws(caf::scheduled_actor* self) {
  self->set_exception_handler([](std::exception_ptr& thrown) -> caf::error {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception& cause) {
      return caf::make_error(caf::sec::runtime_error, std::string{cause.what()});
    }
  });
}

/// Only a lineage can be restarted by itself. Without any other actor the server would hang, so it
/// ends instead, and its next start resumes from the store.
inline void abort_if_it_throws(caf::scheduled_actor* self,
                               std::source_location where = std::source_location::current()) {
  self->set_exception_handler([where](std::exception_ptr& thrown) -> caf::error {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception& cause) {
      abort_on_bug(std::string{"the actor throws nothing, but: "} + cause.what(), where);
    }
  });
}

}  // namespace headway::actors
