#pragma once

#include <expected>
#include <optional>
#include <string>
#include <vector>

#include "http/shaping/event.hpp"

namespace headway::http {

/// A text with parts in braces, such as `job:{repository}/{/workflow_job/id}`.
class text_template {
public:
  /// The error is the name of a part that is unknown, or empty if a brace has no partner.
  [[nodiscard]] static std::expected<text_template, std::string> parse(std::string_view text, bool with_key);
  /// The names of the parts, other than pointers.
  [[nodiscard]] static std::vector<std::string> part_names(bool with_key);

  /// Nothing if the event lacks a part. A part past the limit of a key is shortened.
  [[nodiscard]] std::optional<std::string> fill(event_view& event, std::string_view key = {}) const;
  /// The name of the first such part, or an empty one.
  [[nodiscard]] std::string lacking_part(event_view& event, std::string_view key = {}) const;

  /// With all filled in but `{repository}` and `{key}`, which a rename would change. No part may be lacking.
  [[nodiscard]] text_template with_only_names(event_view& event) const;
  /// Fills in what that has left.
  [[nodiscard]] std::string fill_names(std::string_view repository, std::string_view key) const;

private:
  std::vector<std::pair<std::string, fact_name>> parts_;  ///< Each after its literal text.
  std::string end_;
};

/// The start of an over-long name, then a digest of all of it, so that it stays as unique as it was.
[[nodiscard]] std::string within(std::size_t limit, std::string name);

}  // namespace headway::http
