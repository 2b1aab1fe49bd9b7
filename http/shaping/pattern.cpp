#include "http/shaping/pattern.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <re2/re2.h>

namespace headway::http {

std::expected<pattern, std::string> pattern::literal(const std::string& text, bool any_case) {
  if (text.contains('*') || any_case)
    return regex(R"((?s)\A)" + boost::replace_all_copy(RE2::QuoteMeta(text), R"(\*)", ".*") + R"(\z)",
                 any_case);
  pattern made;
  made.exact_ = text;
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
  return compiled_ ? RE2::PartialMatch({text.data(), text.size()}, *compiled_) : text == exact_;
}

}  // namespace headway::http
