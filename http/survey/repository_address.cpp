#include "http/survey/repository_address.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "http/forges/forge_api.hpp"
#include "http/wire/url.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// With these, GitLab's addresses go from a project to one of its pages.
constexpr std::array<std::string_view, 4> page_markers{"-", "merge_requests", "tree", "blob"};

struct address_parts {
  std::string origin;
  std::string path;
};

std::optional<address_parts> split_address(const std::string& text) {
  static const re2::RE2 web{R"((?i)(https?://)(?:[^/?#]*@)?([^/?#@]+)([^?#]*).*)"};
  static const re2::RE2 ssh{R"((?i)(?:ssh|git|git\+ssh)://(?:[^/]*@)?(\[[^/]*\]|[^/:@]+)(?::\d*)?(/.*))"};
  static const re2::RE2 bare{R"(((?:\[[^/]*\]|[^/:@]+)(?::\d+)?)(/[^?#]*).*)"};
  static const re2::RE2 scp{R"((?:[^/:]*@)?(\[[^/]*\]|[^/:@]+):(.*))"};
  std::string scheme = "https://";
  std::string host;
  std::string path;
  const bool has_scheme = text.substr(0, text.find('/') + 2).ends_with("://");
  const bool read = has_scheme ? re2::RE2::FullMatch(text, ssh, &host, &path) ||
                                     re2::RE2::FullMatch(text, web, &scheme, &host, &path)
                               : re2::RE2::FullMatch(text, bare, &host, &path) ||
                                     re2::RE2::FullMatch(text, scp, &host, &path);
  const auto server = parse_url(lower_case(scheme + host));
  // An escape in a host's name would be decoded again each time that it is read.
  if (!read || host.contains('%') || !server || server->path != "/" || !server->query.empty())
    return std::nullopt;
  return address_parts{server->origin(), std::move(path)};
}

std::vector<std::string> names_in_path(const std::string& path) {
  std::vector<std::string> names;
  for (const auto part : std::views::split(path, '/')) {
    std::string_view name{part};
    if (name.empty()) continue;
    const bool last = name.ends_with(".git");
    if (last) name.remove_suffix(4);
    if (!is_plain_path(name, 0)) break;
    names.emplace_back(name);
    if (last) break;
  }
  return names;
}

}  // namespace

std::string repository_address::forge_at(std::size_t depth) const {
  return fmt::format("{}{}{}", origin, depth > 0 ? "/" : "", fmt::join(std::span{names}.first(depth), "/"));
}

std::string repository_address::repository_at(std::size_t depth, bool nests_groups) const {
  const auto first = names.begin() + static_cast<std::ptrdiff_t>(depth);
  const auto last = nests_groups
                        ? std::find_first_of(first + 2, names.end(), page_markers.begin(), page_markers.end())
                        : first + 2;
  return fmt::format("{}", fmt::join(first, last, "/"));
}

std::expected<repository_address, std::string> parse_repository_address(std::string_view text) {
  const std::string written = boost::trim_copy(std::string{without_bom(text)});
  auto parts = has_control_character(written) ? std::nullopt : split_address(written);
  std::vector<std::string> names = parts ? names_in_path(parts->path) : std::vector<std::string>{};
  if (names.size() < 2)
    return std::unexpected{
        "that is not a repository's address, such as https://HOST/OWNER/NAME or git@HOST:OWNER/NAME"};
  return repository_address{std::move(parts->origin), std::move(names)};
}

}  // namespace headway::http
