#include "http/console/files.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace headway::http {
namespace {

struct page_file {
  std::string_view path;
  std::string_view bytes;
};

// The API's description is longer than the 64 KiB that the standard asks every compiler to take.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
constexpr std::array page_files{
#define HEADWAY_FILE(path, bytes) page_file{path, bytes},
#include "console_page.inc"
#undef HEADWAY_FILE
};
#pragma GCC diagnostic pop

/// The page runs only its own scripts, talks only to this server, and cannot turn text into markup.
constexpr auto content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

const char* media_type(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  if (path.ends_with(".yaml")) return "application/yaml";
  return "text/html; charset=utf-8";
}

}  // namespace

std::optional<response> console_file(const request& asked) {
  if (asked.method != "GET") return std::nullopt;
  std::string_view path = asked.path();
  if (path == "/") path = "/console/index.html";
  const auto* const file = std::ranges::find(page_files, path, &page_file::path);
  if (file == page_files.end()) return std::nullopt;
  return response{.headers = {{"Content-Type", media_type(path)},
                              {"Content-Security-Policy", content_policy},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Referrer-Policy", "no-referrer"},
                              {"Cache-Control", "no-cache"}},
                  .body = std::string{file->bytes}};
}

}  // namespace headway::http
