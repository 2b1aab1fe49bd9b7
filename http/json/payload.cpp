#include "http/json/payload.hpp"

#include <utility>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr std::string_view payload_field = "payload=";

/// As browsers do, it lets a `%` that starts no escape stand for itself.
std::string form_decoded(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (const char* next = text.begin(); next != text.end(); ++next) {
    const bool escape = *next == '%' && text.end() - next > 2;
    if (const auto byte = escape ? whole_number<unsigned char>({next + 1, 2}, 16) : std::nullopt) {
      out += static_cast<char>(*byte);
      next += 2;
    } else {
      out += *next == '+' ? ' ' : *next;
    }
  }
  return out;
}

}  // namespace

std::string payload_of(body stored) {
  std::string json = stored.format == body_format::form ? form_payload(stored.bytes).value_or("null")
                                                        : std::move(stored.bytes);
  json.erase(0, json.size() - without_bom(json).size());
  return json;
}

std::optional<std::string> form_payload(std::string_view form) {
  if (!form.starts_with(payload_field)) {
    const std::size_t start = form.find("&payload=");
    if (start == std::string_view::npos) return std::nullopt;
    form.remove_prefix(start + 1);
  }
  form.remove_prefix(payload_field.size());
  return form_decoded(form.substr(0, form.find('&')));
}

std::string as_form(std::string_view payload) {
  return std::string{payload_field} + boost::urls::encode(payload, boost::urls::unreserved_chars);
}

}  // namespace headway::http
