// Whatever a result says, and however it is cut, each forge's comment is known by its own marker.
#include <boost/asio/io_context.hpp>

#include "http/forges/forge_api.hpp"
#include "http/forges/own_comments.hpp"
#include "http/forges/provider.hpp"
#include "http/page/comment_text.hpp"
#include "store/base/ensure.hpp"
#include "store/base/text.hpp"
#include "tests/http/fuzz/targets.hpp"

namespace headway::fuzz {
namespace {

/// With a limit that a short input reaches. No request is made.
http::page_rules tight_rules_of(const std::string& provider) {
  boost::asio::io_context idle;
  http::page_rules rules = http::provider_named(provider)
                               .api->connect(idle.get_executor(), {.url = "http://127.0.0.1:1"})
                               ->writer()
                               .rules();
  rules.max_comment = 2048;
  return rules;
}

}  // namespace

/// The input is a subject, a bar, and a result's Markdown.
void marker(std::string_view input) {
  static const std::array forges{tight_rules_of("github"), tight_rules_of("gitlab"), tight_rules_of("gitea")};
  const std::size_t bar = std::min(input.find('|'), input.size());
  const std::string subject{input.substr(0, bar)};
  const std::string own = http::marker_for(subject);
  ensure(own.starts_with(http::marker_start) && own.find("-->") == own.size() - 3,
         "no subject ends its marker early");
  for (const http::page_rules& forge : forges) {
    const std::string text =
        http::comment_text(own, "5d41402a", valid_utf8(input.substr(std::min(bar + 1, input.size()))), forge);
    ensure(text.starts_with(own + '\n'), "a comment's first line is its marker");
    ensure(!text.starts_with(http::marker_for(subject + ' ')),
           "another subject does not take it for its own");
    ensure(characters_in(text) <= forge.max_comment, "a comment is within the forge's limit");
    ensure(valid_utf8(text) == text, "a comment is not cut within a character");
  }
}

}  // namespace headway::fuzz
