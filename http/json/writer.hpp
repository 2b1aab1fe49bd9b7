// Writes JSON that has JSON text inside it. Boost.JSON would parse that text and write it again, which
// changes a payload's numbers and escapes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <boost/json/object.hpp>

namespace headway::http {

class json_writer {
public:
  explicit json_writer(std::size_t expected_size = 0) { text_.reserve(expected_size); }

  /// Begins an object with these members. More may follow.
  json_writer& object(const boost::json::object& members = {});
  json_writer& array();
  /// Begins a member of the open object. Its value must follow.
  json_writer& name(std::string_view of_member);
  /// A value that is valid JSON already.
  json_writer& raw(std::string_view json);
  /// Ends the object or array that was begun last.
  json_writer& end();

  /// Ends all that is open.
  [[nodiscard]] std::string finish();

private:
  std::string text_;
  std::string closers_;
};

/// An object with one more member, whose value is valid JSON already.
[[nodiscard]] std::string with_raw(const boost::json::object& members, std::string_view name,
                                   std::string_view json);

}  // namespace headway::http
