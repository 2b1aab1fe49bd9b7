// LMDB trusts its file, which it maps into memory. A damaged page, a file cut short while in use and
// a disk that cannot be read all show as a signal, which would otherwise end the process without a word.
#pragma once

#include <filesystem>
#include <string>

#include <lmdb++.h>

namespace headway::store {

class file_guard {
public:
  explicit file_guard(const std::filesystem::path& file);

  /// Runs LMDB calls. An error becomes a `failure` that names the file. A signal ends the process with
  /// such a message, and status 1.
  template <class Calls>
  auto operator()(Calls calls) const {
    const scope inside{last_words_};
    try {
      return calls();
    } catch (const lmdb::error& cause) {
      fail(cause);
    }
  }

private:
  class scope {
  public:
    explicit scope(const std::string& last_words);
    ~scope();
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;

  private:
    const std::string* outer_;
  };

  [[noreturn]] void fail(const lmdb::error& cause) const;

  std::string file_;
  std::string last_words_;
};

}  // namespace headway::store
