// A checksum would stop nearly every input, so each is sealed first: this is damage that got past one.
#include "store/format/records.hpp"

#include "store/base/ensure.hpp"
#include "store/format/body.hpp"
#include "store/format/rows.hpp"
#include "store/format/seal.hpp"
#include "tests/http/fuzz/targets.hpp"

namespace headway::fuzz {
namespace {

constexpr std::string_view row_key = "key";

template <class T>
std::optional<T> read_back(const std::string& sealed) {
  T record;
  try {
    record = store::decode<T>(row_key, sealed);
  } catch (const store::damaged&) {
    return std::nullopt;
  }
  const std::string written = store::encode(row_key, record);
  ensure(store::encode(row_key, store::decode<T>(row_key, written)) == written, "a record reads back");
  return record;
}

void read_body(std::string_view input) {
  ensure(unpack_body(*pack_body(input).record).bytes == input, "a body reads back");
  body found;
  try {
    found = unpack_body(store::seal({}, std::string{input}));
  } catch (const store::damaged&) {
    return;
  }
  const body again = unpack_body(*pack_body(found.bytes, found.format, found.headers).record);
  ensure(again.bytes == found.bytes && again.format == found.format && again.headers == found.headers,
         "a body reads back with its headers");
}

}  // namespace

void records(std::string_view input) {
  // Throwing is slow, so the first byte chooses one type.
  if (input.empty()) return;
  const std::string sealed = store::seal(row_key, std::string{input.substr(1)});
  switch (input.front()) {
    case 'b':
      read_body(input.substr(1));
      break;
    case 'l':
      read_back<store::lineage_row>(sealed);
      break;
    case 'r':
      read_back<store::ready_row>(sealed);
      break;
    case 'n':
      read_back<lane_record>(sealed);
      break;
    case 'd':
      read_back<store::delivery_record>(sealed);
      break;
    case 'a':
      read_back<store::delivery_alias>(sealed);
      break;
    default:
      if (const auto found = read_back<item>(sealed))
        for (const store::row& entry : store::index_rows(*found, true))
          ensure(entry.key.size() <= store::max_key_size, "any item's index entries fit");
  }
}

}  // namespace headway::fuzz
