#include "store/open.hpp"

#include "store/base/text.hpp"
#include "store/journal/backend.hpp"
#include "store/lmdb/backend.hpp"
#include "store/postgres/backend.hpp"
#include "store/postgres/maintenance.hpp"

namespace headway::store {

bool is_postgres_url(std::string_view text) {
  return text.starts_with("postgresql://") || text.starts_with("postgres://");
}

std::string describe(const location& where) {
  return where.url.empty() ? printable(where.folder.string()) : postgres::database{where.url}.name();
}

std::shared_ptr<backend> open(const location& where, open_mode mode) {
  if (where.url.empty()) return with_journal(open_lmdb(where.folder, where.max_size, mode), mode);
  const postgres::database at{where.url};
  if (mode == open_mode::read) return postgres::open_to_read(at, where.max_size);
  return postgres::open_alone(at, where.max_size, mode);
}

}  // namespace headway::store
