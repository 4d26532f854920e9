// A build log in the making.
#pragma once

#include <string>
#include <string_view>

namespace refcl::compiler {

class Log {
 public:
  // `place` is "file:line:column", or empty.
  void error(std::string_view place, std::string_view message) {
    if (!place.empty()) text_.append(place).append(": ");
    text_.append("error: ").append(message).append("\n");
    failed_ = true;
  }
  void error(std::string_view message) { error({}, message); }

  // Messages that are already laid out.
  void append(std::string_view messages, bool has_errors) {
    text_ += messages;
    failed_ |= has_errors;
  }

  bool failed() const { return failed_; }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  bool failed_ = false;
};

}  // namespace refcl::compiler
