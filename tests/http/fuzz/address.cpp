#include "http/forges/forge_api.hpp"
#include "http/survey/repository_address.hpp"
#include "store/base/ensure.hpp"
#include "tests/http/fuzz/targets.hpp"

namespace headway::fuzz {

void address(std::string_view input) {
  const auto read = http::parse_repository_address(input);
  if (!read) return;
  const auto origin = http::parse_url(read->origin);
  ensure(origin && origin->origin() == read->origin, "an origin is a server, with no user and no path");
  for (std::size_t depth = 0; depth + 2 <= read->names.size(); ++depth) {
    const auto forge = http::parse_url(read->forge_at(depth));
    ensure(forge && forge->origin() == read->origin, "the forge is on the server that was named");
    ensure(http::is_plain_path(read->repository_at(depth, false), 1), "a name is fit for a path");
    ensure(http::is_plain_path(read->repository_at(depth, true), input.size()), "so is one with subgroups");
  }
}

}  // namespace headway::fuzz
