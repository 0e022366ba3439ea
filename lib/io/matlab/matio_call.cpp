#include "io/matlab/matio_call.hpp"

#include <string>

#include "base/error.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

std::recursive_mutex matio_mutex;
std::string first_complaint;

/// Its message is a `char*` in some releases of matio, and const in others.
template <class Message>
void note_complaint(int level, Message message) {
  if (level <= MATIO_LOG_LEVEL_CRITICAL && first_complaint.empty()) {
    first_complaint = printable(trimmed(message));
  }
}

}  // namespace

void CloseMatio::operator()(mat_t* file) const {
  const std::lock_guard lock(matio_mutex);
  Mat_Close(file);
}

void CloseMatio::operator()(matvar_t* variable) const {
  const std::lock_guard lock(matio_mutex);
  Mat_VarFree(variable);
}

MatioCall::MatioCall() : lock_(matio_mutex) {
  Mat_LogInitFunc("stela", note_complaint);
  first_complaint.clear();
}

void MatioCall::check(bool succeeded) const {
  if (succeeded && first_complaint.empty()) return;
  throw Error("the MATLAB file is damaged or cut short" +
              (first_complaint.empty() ? "" : " (matio: " + excerpt(first_complaint) + ")"));
}

}  // namespace stela
