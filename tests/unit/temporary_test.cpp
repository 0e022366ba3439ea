#include "io/stream/temporary.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "io_support.hpp"

using namespace stela;
using namespace stela::test;

TEST_CASE("a temporary name is removed at the end of its scope") {
  const Folder folder;
  {
    const TemporaryName name(folder.path());
    name.create_private();
    CHECK_FALSE(std::filesystem::is_empty(folder.path()));
  }
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a temporary name is removed by a fatal signal") {
  const Folder folder;
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGHUP, SIG_DFL);
    remove_temporaries_on_signals();
    const TemporaryName name(folder.path());
    if (name.create(0600)) std::raise(SIGHUP);
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(WIFSIGNALED(status));
  CHECK(std::filesystem::is_empty(folder.path()));
}
