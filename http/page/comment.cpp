#include "http/page/comment.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "http/page/comment_text.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr int max_comment_pages = 500;

/// One attempt, on a repository that has been located.
class comment_keeper {
public:
  comment_keeper(forge_writer& forge, own_account& author, const wanted_comment& wanted,
                 std::stop_token abandoned)
      : forge_{forge},
        author_{author},
        wanted_{wanted},
        abandoned_{std::move(abandoned)},
        marker_{marker_for(wanted.subject)},
        text_{comment_text(marker_, wanted.head, wanted.markdown, forge.rules())} {}

  task<api_result<comment_change>> run() {
    if (const api_result<void> listed = co_await find_marked(); !listed)
      co_return std::unexpected{listed.error()};
    if (marked_.empty() && !wanted_.create) co_return comment_change::none_there;
    if (const api_result<void> known = co_await learn_author(); !known)
      co_return std::unexpected{known.error()};

    // Credentials that may not ask whose they are find that out by writing.
    std::optional<std::int64_t> made;
    if (std::ranges::none_of(marked_, std::bind_front(&comment_keeper::is_own, this))) {
      if (!wanted_.create && !author_.get()->empty()) co_return comment_change::none_there;
      api_result<forge_comment> added =
          co_await forge_.put_comment(wanted_.on, std::nullopt, text_, abandoned_);
      if (!added) co_return std::unexpected{added.error()};
      author_.set(added->author);
      made = added->id;
      added->text = text_;
      marked_.push_back(std::move(*added));
    }
    std::erase_if(marked_, std::not_fn(std::bind_front(&comment_keeper::is_own, this)));
    if (marked_.empty()) co_return comment_change::made;
    co_return co_await keep_the_first(made);
  }

private:
  bool is_own(const forge_comment& x) const {
    return !x.author.empty() && lower_case(x.author) == lower_case(*author_.get());
  }

  task<api_result<void>> find_marked() {
    page_query asked{.abandoned = abandoned_};
    for (int pages = 0; pages < max_comment_pages; ++pages) {
      api_result<api_page<forge_comment>> page = co_await forge_.comments(wanted_.on, asked);
      if (!page) co_return std::unexpected{page.error()};
      for (forge_comment& each : page->rows)
        if (each.text.starts_with(marker_) && std::ranges::count(marked_, each.id, &forge_comment::id) == 0)
          marked_.push_back(std::move(each));
      if (page->next.empty()) co_return api_result<void>{};
      asked.query = page->next;
    }
    co_return unusable("the pull request has too many comments to look through");
  }

  task<api_result<void>> learn_author() {
    if (!author_.get()->empty()) co_return api_result<void>{};
    const api_result<std::string> name = co_await forge_.own_account(abandoned_);
    if (!name && name.error().cause != api_error::unusable) co_return std::unexpected{name.error()};
    if (const std::string known = name.value_or(wanted_.last_author); !known.empty()) author_.set(known);
    co_return api_result<void>{};
  }

  task<api_result<comment_change>> keep_the_first(std::optional<std::int64_t> made) {
    const forge_comment& first = marked_.front();
    const bool unwanted = first.id == made && !wanted_.create;
    const bool edits = first.text != text_;
    if (edits) {
      api_result<forge_comment> edited = co_await forge_.put_comment(wanted_.on, first.id, text_, abandoned_);
      // Somebody has deleted it since it was listed, and the next attempt makes it again.
      if (!edited && edited.error().status == 404) edited.error().cause = api_error::away;
      if (!edited) co_return std::unexpected{edited.error()};
    }
    for (std::size_t n = unwanted ? 0 : 1; n < marked_.size(); ++n) {
      const api_result<void> deleted = co_await forge_.delete_comment(wanted_.on, marked_[n].id, abandoned_);
      if (!deleted && deleted.error().status != 404) co_return std::unexpected{deleted.error()};
    }
    if (first.id == made) co_return unwanted ? comment_change::none_there : comment_change::made;
    co_return edits || made ? comment_change::edited : comment_change::as_it_was;
  }

  forge_writer& forge_;
  own_account& author_;
  const wanted_comment& wanted_;
  std::stop_token abandoned_;
  std::string marker_;
  std::string text_;
  std::vector<forge_comment> marked_;  ///< The oldest first.
};

}  // namespace

task<api_result<comment_change>> keep_comment(forge_writer& forge, own_account& author, wanted_comment wanted,
                                              std::stop_token abandoned) {
  // Under a name that another repository has taken, the comment would go to a stranger's pull request.
  api_result<repository_ref> present = co_await forge.locate(wanted.on.repository, abandoned);
  if (!present) co_return std::unexpected{present.error()};
  wanted.on.repository = std::move(*present);
  comment_keeper keeper{forge, author, wanted, std::move(abandoned)};
  co_return co_await keeper.run();
}

}  // namespace headway::http
