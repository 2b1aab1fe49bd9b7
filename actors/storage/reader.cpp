#include "actors/storage/reader.hpp"

#include "actors/read_store.hpp"
#include "actors/runtime/fatal.hpp"

namespace headway::actors {

reader_actor::behavior_type reader_behavior(reader_actor::pointer self, context_ptr shared) {
  abort_if_it_throws(self);
  return {[shared = std::move(shared)](const msg::read& asked) {
    return msg::was_read{shared->failed ? engine_has_failed() : read_store(*shared->store, asked.run)};
  }};
}

}  // namespace headway::actors
