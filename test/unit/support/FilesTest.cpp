#include "support/Files.h"

#include "support/Inputs.h"
#include "test/unit/support/Failure.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace perf {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

TEST(DecodeText, GivesTheSameTextHoweverItWasSaved) {
  for (const std::string &bytes :
       {"\xC2\xB5\nz"s, "\xEF\xBB\xBF\xC2\xB5\r\nz"s, "\xB5\rz"s,
        "\xFF\xFE\xB5\0\r\0\n\0z\0"s, "\xFE\xFF\0\xB5\0\n\0z"s})
    EXPECT_EQ(valueOf(decodeText(bytes, "f")), "\u00B5\nz");
}

TEST(DecodeText, RefusesWhatIsNotText) {
  EXPECT_THAT(failure(decodeText("a\0b"s, "f")), HasSubstr("not a text file"));
  EXPECT_THAT(failure(decodeText("\xFF\xFEz", "f")), HasSubstr("damaged"));
}

class Files : public testing::Test {
protected:
  void SetUp() override { ASSERT_TRUE(mkdtemp(folder.data())); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::string path(const char *name) const { return folder + "/" + name; }
  long fileCount() const {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }

  std::string folder = testing::TempDir() + "/perf-100%-XXXXXX";
};

TEST_F(Files, StayAsFirstReadWhileFrozen) {
  std::ofstream(path("a")) << "old";
  {
    const InputGuard guard;
    freezeInputs();
    EXPECT_EQ(valueOf(readTextFile(path("a"))), "old");
    std::ofstream(path("a")) << "new";
    EXPECT_EQ(valueOf(readTextFile(path("a"))), "old");
  }
  EXPECT_EQ(valueOf(readTextFile(path("a"))), "new");
}

TEST_F(Files, AreReadBackUpToTheLimit) {
  ASSERT_EQ(failure(writeOutputs({{path("a"), "four"}, {path("b"), ""}})), "");
  EXPECT_EQ(fileCount(), 2);
  EXPECT_EQ(valueOf(readTextFile(path("a"), 4)), "four");
  EXPECT_THAT(failure(readTextFile(path("a"), 3)),
              HasSubstr("over the limit of 3 B"));
  EXPECT_THAT(failure(readTextFile(path("c"))), HasSubstr("cannot read"));
  EXPECT_THAT(failure(readTextFile(folder)), HasSubstr("cannot read"));
}

TEST_F(Files, StayAsTheyWereIfOneOutputFails) {
  ASSERT_EQ(failure(writeOutputs({{path("a"), "old"}})), "");
  const std::pair<const char *, const char *> cases[] = {
      {"missing/b", "cannot write"},
      {".", "cannot write: Is a directory"},
      {"./a", "two outputs name this file"}};
  for (const auto &[name, message] : cases) {
    EXPECT_THAT(failure(writeOutputs({{path("a"), "new"}, {path(name), ""}})),
                HasSubstr(message));
    EXPECT_EQ(valueOf(readTextFile(path("a"))), "old");
    EXPECT_EQ(fileCount(), 1);
  }
}

TEST_F(Files, AreWrittenThroughLinks) {
  ASSERT_EQ(failure(writeOutputs({{path("a"), "old"}})), "");
  std::filesystem::create_symlink(path("a"), path("link"));
  ASSERT_EQ(failure(writeOutputs({{path("link"), "new"}})), "");
  EXPECT_EQ(valueOf(readTextFile(path("a"))), "new");
}

} // namespace
} // namespace perf
