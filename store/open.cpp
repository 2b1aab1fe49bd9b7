#include "store/open.hpp"

#include "store/journal/backend.hpp"
#include "store/lmdb/backend.hpp"

namespace headway::store {

std::shared_ptr<backend> open(const location& where, open_mode mode) {
  return with_journal(open_lmdb(where.folder, where.max_size, mode), mode);
}

}  // namespace headway::store
