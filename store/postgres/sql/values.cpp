#include "store/postgres/sql/values.hpp"

#include <utility>

#include <boost/endian/buffers.hpp>
#include <boost/endian/conversion.hpp>
#include <libpq-fe.h>

#include "store/backend/backend.hpp"

namespace headway::store::postgres {
namespace {

template <class Buffer>
std::string bytes_of(Buffer number) {
  return {reinterpret_cast<const char*>(number.data()), sizeof number};
}

std::string int4(std::int32_t number) {
  return bytes_of(boost::endian::big_int32_buf_t{number});
}

constexpr std::size_t count_offset = 12;

}  // namespace

std::string bigint(std::int64_t number) {
  return bytes_of(boost::endian::big_int64_buf_t{number});
}

// One dimension, which may have nulls; the element's type; the count, which comes later; the first index.
array::array(element of) : bytes_{int4(1) + int4(1) + int4(std::to_underlying(of)) + int4(0) + int4(1)} {}

void array::add(std::optional<std::string_view> value) {
  bytes_ += int4(value ? static_cast<std::int32_t>(value->size()) : -1);
  if (value) bytes_ += *value;
  ++count_;
}

std::string array::take() {
  bytes_.replace(count_offset, sizeof count_, int4(count_));
  return std::move(bytes_);
}

reply::reply(pg_result* owned) : result_{owned, PQclear} {}

int reply::rows() const {
  return PQntuples(get());
}

std::string reply::text(int row, int column) const {
  if (row >= rows()) throw failure{"a row of the schema headway is missing; restore a backup"};
  return {PQgetvalue(get(), row, column), static_cast<std::size_t>(PQgetlength(get(), row, column))};
}

std::int64_t reply::number(int row, int column) const {
  const std::string bytes = text(row, column);
  if (bytes.size() != sizeof(std::int64_t)) throw failure{"a column of the schema headway has been altered"};
  return boost::endian::load_big_s64(reinterpret_cast<const unsigned char*>(bytes.data()));
}

}  // namespace headway::store::postgres
