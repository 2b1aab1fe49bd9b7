#include "store/backend/backend.hpp"

namespace headway::store {

void snapshot::walk(table from, const row_visitor& visit) {
  // One payload may be as large as `max_body`.
  key_range rest{.limit = from == table::bodies || from == table::handovers ? 8U : 1024U};
  for (;;) {
    const std::vector<entry> page = scan(from, rest);
    for (const entry& each : page) visit(each.key, each.value);
    if (page.size() < rest.limit) return;
    rest.from = page.back().key + '\0';
  }
}

}  // namespace headway::store
