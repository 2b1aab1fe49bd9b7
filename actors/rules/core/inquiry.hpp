// What a claim must find out about an item before it can hand that out.
#pragma once

#include <optional>
#include <string>

#include "store/model/item.hpp"

namespace headway::rules {

enum class question_kind {
  provenance,   ///< What its own payload says, if an earlier format did not keep all of that.
  stored_code,  ///< Whose code its pull request had, by the items of its key in the store, in any lane.
  live_code,    ///< The same, by the forge.
  writer,       ///< Whether an account may push to its repository.
};

struct question {
  question_kind kind;
  item_ptr about;
  account who;
};

/// With nothing but its question, it says that nobody knows, and that the account is no writer.
struct finding {
  question asked;
  std::optional<pull_code> code;
  bool writer = false;
  std::optional<std::string> trouble;  ///< Why the forge has not answered.
  std::optional<item_facts> facts;
};

}  // namespace headway::rules
