#include "http/shaping/pattern.hpp"

#include <cstring>
#include <ranges>

#include <boost/algorithm/string/replace.hpp>
#include <re2/re2.h>

namespace headway::http {

std::expected<pattern, std::string> pattern::literal(const std::string& text, bool any_case) {
  std::expected<pattern, std::string> made;
  if (text.contains('*') || any_case)
    made =
        regex(R"((?s)\A)" + boost::replace_all_copy(RE2::QuoteMeta(text), R"(\*)", ".*") + R"(\z)", any_case);
  if (made && !any_case)
    for (const auto piece : std::views::split(text, '*'))
      if (piece.size() > made->needed_.size()) made->needed_.assign(piece.begin(), piece.end());
  return made;
}

std::expected<pattern, std::string> pattern::regex(const std::string& text, bool any_case) {
  RE2::Options options{RE2::Quiet};
  options.set_case_sensitive(!any_case);
  pattern made;
  made.compiled_ = std::make_shared<const RE2>(text, options);
  if (!made.compiled_->ok()) return std::unexpected{made.compiled_->error()};
  return made;
}

bool pattern::matches(std::string_view text) const {
  if (!compiled_) return text == needed_;
  // Most texts fail here, several times sooner than in RE2. Unlike `contains`, this search is linear too.
  if (!needed_.empty() &&
      (text.empty() || !::memmem(text.data(), text.size(), needed_.data(), needed_.size())))
    return false;
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

}  // namespace headway::http
