#include "store/format/body.hpp"

#include <utility>

#include <lz4.h>

#include "store/base/ensure.hpp"
#include "store/format/archive.hpp"
#include "store/format/seal.hpp"

namespace headway {

packed_body pack_body(std::string_view bytes, body_format format, const header_list& headers) {
  ensure(bytes.size() <= LZ4_MAX_INPUT_SIZE, "a body's size has been checked");
  const auto size = static_cast<int>(bytes.size());
  store::encoder out;
  out(format, headers, size);
  std::string record = out.take();
  const std::size_t start = record.size();
  const int bound = LZ4_compressBound(size);
  record.resize_and_overwrite(start + bound, [&](char* into, std::size_t) {
    return start + LZ4_compress_default(bytes.begin(), into + start, size, bound);
  });
  // A body is packed before it has an id, so the key joins its seal when it is stored.
  return {std::make_shared<const std::string>(store::seal({}, std::move(record))), bytes.size()};
}

body unpack_body(std::string_view record, std::string_view key) {
  constexpr std::size_t greatest_lz4_ratio = 255;
  store::decoder in{store::unseal(key, record)};
  body out;
  int size = 0;
  in(out.format, out.headers, size);
  const std::string_view packed = in.rest();
  if (size < 0 || std::cmp_greater(size, packed.size() * greatest_lz4_ratio))
    throw store::damaged{"its size is impossible"};
  out.bytes.resize(size);
  if (LZ4_decompress_safe(packed.data(), out.bytes.data(), static_cast<int>(packed.size()), size) != size)
    throw store::damaged{"it does not decompress"};
  return out;
}

}  // namespace headway
