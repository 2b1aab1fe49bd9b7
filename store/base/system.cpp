#include "store/base/system.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "store/base/text.hpp"

namespace headway {

std::optional<std::string> environment_variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets a variable.
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::expected<std::string, std::string> read_text(std::istream& in, std::size_t max_size) {
  std::string text;
  for (std::array<char, 16384> chunk{}; in && text.size() <= max_size;)
    text.append(chunk.data(), in.read(chunk.data(), chunk.size()).gcount());
  if (text.size() > max_size) return std::unexpected{"it is over " + format_size(max_size)};
  if (!in.eof()) return std::unexpected{std::generic_category().message(errno)};
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    return std::unexpected{"it is UTF-16; save it as UTF-8"};
  text.erase(0, text.size() - without_bom(text).size());
  return text;
}

std::expected<std::string, std::string> read_text(const std::string& file, std::size_t max_size) {
  std::ifstream in{file, std::ios::binary};
  return read_text(in, max_size);
}

}  // namespace headway
