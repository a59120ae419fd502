// Builds a `YamlNode` tree from yaml-cpp's events.

#include "support/Files.h"
#include "support/Yaml.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/ConvertUTF.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <variant>

using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf {

/// Keys are found by a linear search.
static constexpr size_t maxKeys = 4096;

/// Takes off the quotes that a word processor put in the place of plain ones.
static void dropTypesetQuotes(YamlNode &scalar) {
  static constexpr StringRef marks[] = {"\u201C", "\u201D", "\u201E",
                                        "\u2018", "\u2019", "\u201A"};
  constexpr size_t width = marks[0].size();
  const StringRef text = scalar.text;
  if (text.size() < 2 * width ||
      !llvm::is_contained(marks, text.take_front(width)) ||
      !llvm::is_contained(marks, text.take_back(width)))
    return;
  const StringRef inner = text.drop_front(width).drop_back(width);
  if (inner.contains(text.take_front(width)))
    return;
  scalar.text = inner.str();
  scalar.quoted = true;
}

/// Whether only a comma stands between the digit that ends `first` and the one
/// that starts `text`, at `loc`.
static bool continues(const YamlNode &first, StringRef text,
                      const SourceLoc &loc) {
  return !first.text.empty() && llvm::isDigit(first.text.back()) &&
         !text.empty() && llvm::isDigit(text.front()) &&
         loc.line == first.loc.line &&
         loc.column == first.loc.column + first.text.size() + 1;
}

/// YAML splits "0,75" in two between brackets. This finds the first part of
/// such a number. "[8,16]" is taken as two numbers, but not "[0,5, 1]" or
/// "[1,024]".
static const YamlNode *findSplitNumber(const YamlNode &parent) {
  const YamlNode *suspect = nullptr;
  bool isSpaced = false, isRun = false, wasTight = false;
  for (const auto [first, next] : llvm::zip(
           parent.children,
           llvm::ArrayRef(parent.children)
               .take_back(std::max<size_t>(parent.children.size(), 1) - 1))) {
    if (next.kind == YamlNode::Null && continues(first, next.key, next.keyLoc))
      return &first;
    const bool isTight = continues(first, next.text, next.loc);
    if (isTight && next.text.size() > 2 && next.text[0] == '0' &&
        llvm::isDigit(next.text[1]))
      return &first;
    if (isTight && !suspect)
      suspect = &first;
    isSpaced |= !isTight && next.loc.line == first.loc.line &&
                next.loc.column > first.loc.column + first.text.size() + 1;
    isRun |= isTight && wasTight;
    wasTight = isTight;
  }
  return isSpaced && !isRun ? suspect : nullptr;
}

namespace {

/// Throws a `LocatedError` at the first problem, as only that stops yaml-cpp.
class TreeBuilder final : public YAML::EventHandler {
public:
  explicit TreeBuilder(StringRef file) : file(file) {
    root.loc = {file.str(), 1, 1};
  }

  SourceLoc locate(const YAML::Mark &mark) const {
    return {file.str(), unsigned(mark.line + 1), unsigned(mark.column + 1)};
  }

  SourceLoc documentLoc() const { return locate(documentStart); }

  [[noreturn]] static void fail(SourceLoc loc, const Twine &message,
                                std::vector<Note> notes = {}) {
    throw LocatedError(std::move(loc), message.str(), std::move(notes));
  }

  YamlNode takeRoot() { return std::move(root); }

  void OnDocumentStart(const YAML::Mark &mark) override {
    documentStart = mark;
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark &mark, YAML::anchor_t anchor) override {
    open({YamlNode::Null, locate(mark)}, anchor);
    close();
  }
  void OnScalar(const YAML::Mark &mark, const std::string &tag,
                YAML::anchor_t anchor, const std::string &value) override {
    YamlNode scalar{YamlNode::Scalar, locate(mark), value};
    scalar.quoted = tag == "!";
    if (!scalar.quoted)
      dropTypesetQuotes(scalar);
    open(std::move(scalar), anchor);
    close();
  }
  void OnAlias(const YAML::Mark &mark, YAML::anchor_t anchor) override {
    const auto target = anchors.find(anchor);
    if (target == anchors.end())
      fail(locate(mark), "this alias stands inside the value that it names");
    admit(target->second, locate(mark), parents.size());
    attach(target->second);
  }
  void OnSequenceStart(const YAML::Mark &mark, const std::string & /*tag*/,
                       YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open({YamlNode::List, locate(mark)}, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark &mark, const std::string & /*tag*/,
                  YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open({YamlNode::Map, locate(mark)}, anchor);
  }
  void OnMapEnd() override { close(); }

private:
  struct Parent {
    YamlNode node;
    YAML::anchor_t anchor;
    size_t nodesBefore;
    /// The key whose value comes next.
    std::optional<YamlNode> key;
    llvm::StringMap<SourceLoc> keysSeen;
  };

  /// Counts `node` and all below it against the limits.
  void admit(const YamlNode &node, const SourceLoc &loc, size_t depth) {
    textBytes += node.text.size() + node.key.size();
    if (depth >= maxYamlDepth)
      fail(loc, "this is nested deeper than the limit of " +
                    Twine(maxYamlDepth) + " levels");
    if (++nodes > maxYamlNodes || textBytes > maxYamlBytes)
      fail(loc, "with its aliases expanded, this document is over the limit "
                "of " +
                    Twine(maxYamlNodes) + " values or " +
                    formatQuantity(Bytes(maxYamlBytes)));
    for (const YamlNode &child : node.children)
      admit(child, loc, depth + 1);
  }

  void open(YamlNode node, YAML::anchor_t anchor) {
    admit(node, node.loc, parents.size());
    parents.push_back({std::move(node), anchor, nodes - 1});
  }

  void close() {
    Parent done = std::move(parents.back());
    parents.pop_back();
    if (const YamlNode *number = findSplitNumber(done.node))
      fail(number->loc,
           "the comma after '" + number->text +
               "' starts another value; write a number as in 1024.5, or put "
               "a space after the comma");
    if (done.anchor != YAML::NullAnchor) {
      anchoredNodes += nodes - done.nodesBefore;
      if (anchoredNodes > maxYamlNodes)
        fail(done.node.loc, "the anchors name more than the limit of " +
                                Twine(maxYamlNodes) + " values");
      anchors[done.anchor] = done.node;
    }
    attach(std::move(done.node));
  }

  void attach(YamlNode node) {
    if (parents.empty()) {
      setRoot(std::move(node));
      return;
    }
    Parent &parent = parents.back();
    if (parent.key) {
      node.key = parent.key->text;
      node.keyLoc = parent.key->loc;
      // yaml-cpp places a missing value at whatever follows it.
      if (node.kind == YamlNode::Null)
        node.loc = node.keyLoc;
      parent.key.reset();
    } else if (parent.node.kind == YamlNode::Map) {
      checkKey(node, parent);
      parent.key = std::move(node);
      return;
    }
    parent.node.children.push_back(std::move(node));
  }

  void setRoot(YamlNode node) {
    if (node.kind == YamlNode::Null)
      return;
    if (root.kind != YamlNode::Null)
      fail(node.loc, "a second document starts here; keep one in a file");
    root = std::move(node);
  }

  void checkKey(const YamlNode &key, Parent &map) {
    if (key.kind != YamlNode::Scalar)
      fail(key.loc, "expected a name as the key here");
    if (map.keysSeen.size() == maxKeys)
      fail(key.loc,
           "this passes the limit of " + Twine(maxKeys) + " keys in one map");
    std::string folded = StringRef(key.text).lower();
    std::ranges::replace(folded, '-', '_');
    std::ranges::replace(folded, ' ', '_');
    const auto [first, isNew] = map.keysSeen.try_emplace(folded, key.loc);
    if (!isNew)
      fail(key.loc, "'" + key.text + "' is given twice; keep one",
           {{first->second, "it is first given here"}});
  }

  StringRef file;
  YAML::Mark documentStart;
  YamlNode root;
  std::vector<Parent> parents;
  std::map<YAML::anchor_t, YamlNode> anchors;
  size_t nodes = 0;
  size_t anchoredNodes = 0;
  size_t textBytes = 0;
};

} // namespace

/// Text copied from a web page has other spaces where YAML needs plain ones,
/// and marks that do not show. Within a value, a wide space is left as it is.
static std::string withPlainSpaces(StringRef text) {
  static constexpr StringRef unseen[] = {"\u200B", "\u2060", "\uFEFF"};
  static constexpr StringRef spaces[] = {"\u2002", "\u2003", "\u2009", "\u202F",
                                         "\u3000"};
  std::string plain;
  while (!text.empty()) {
    const StringRef ascii =
        text.take_while([](char letter) { return llvm::isASCII(letter); });
    plain += ascii;
    text = text.drop_front(ascii.size());
    const StringRef sign = text.take_front(
        text.empty() ? 0 : llvm::getNumBytesForUTF8(text.front()));
    text = text.drop_front(sign.size());
    const bool separates =
        plain.empty() || StringRef(" \n:-,").contains(plain.back());
    if (sign == "\u00A0" || (separates && llvm::is_contained(spaces, sign)))
      plain += ' ';
    else if (!llvm::is_contained(unseen, sign))
      plain += sign;
  }
  return plain;
}

/// What is wrong with `line`, if it is a slip that people make; or else "".
static StringRef findSlip(StringRef line) {
  line = line.ltrim(' ');
  if (line.starts_with("\t"))
    return "indent with spaces, not tabs";
  if (line.starts_with("```"))
    return "remove the Markdown code fence";
  for (const StringRef bullet : {"\u2013", "\u2014", "\u2022", "* "})
    if (line.starts_with(bullet))
      return "start an item of a list with a plain '-'";
  line = line.split(" #").first.rtrim();
  if (line.contains("\"") && line.contains("\\"))
    return "write '/' in a path, or put text that has '\\' in single quotes";
  if (line.empty() || line.starts_with("#") || line.starts_with("-") ||
      line.find_first_of("[]{},'\"") != StringRef::npos)
    return "";
  if (!line.contains(": ") && !line.ends_with(":"))
    return "write 'key: value', with a space after a plain ':', or start a "
           "comment with '#'";
  return line.count(": ") > 1 ? "put quotes around text that has a ':'" : "";
}

/// yaml-cpp notices a line with no key, or a bad "\U", only at the next one.
static LocatedError syntaxError(StringRef text, SourceLoc loc,
                                StringRef cause) {
  StringRef before, line;
  for (unsigned count = 0; count < loc.line; ++count) {
    before = line;
    std::tie(line, text) = text.split('\n');
  }
  StringRef fix = findSlip(line);
  if (fix.empty() && !findSlip(before).empty() &&
      (cause == YAML::ErrorMsg::MAP_VALUE ||
       cause == YAML::ErrorMsg::INVALID_HEX)) {
    fix = findSlip(before);
    loc = {loc.file, loc.line - 1, unsigned(before.find_first_not_of(' ') + 1)};
  }
  if (fix.empty())
    fix = "check the brackets, quotes and indentation here";
  return {loc, ("invalid YAML: " + cause + "; " + fix).str(), {}};
}

/// yaml-cpp scans all that stands between brackets before it gives a value, so
/// text with far too many is refused beforehand.
static std::optional<LocatedError> findExcess(StringRef text, StringRef file) {
  SourceLoc loc{file.str(), 1, 1};
  size_t marks = 0;
  for (const char letter : text) {
    marks += letter == '[' || letter == '{' || letter == ',' ? 1 : 0;
    if (marks > size_t(2) * maxYamlNodes)
      return LocatedError(loc,
                          "this document is over the limit of " +
                              std::to_string(maxYamlNodes) + " values",
                          {});
    loc.line += letter == '\n' ? 1 : 0;
    loc.column = letter == '\n' ? 1 : loc.column + 1;
  }
  return std::nullopt;
}

using Parsed = std::variant<YamlNode, LocatedError>;

static Parsed parseDecoded(StringRef decoded, StringRef file) {
  const std::string text = withPlainSpaces(decoded);
  if (std::optional<LocatedError> excess = findExcess(text, file))
    return std::move(*excess);
  TreeBuilder builder(file);
  std::istringstream stream(text);
  try {
    YAML::Parser parser(stream);
    // yaml-cpp reports empty documents for ever at a stray ',', so the count
    // is bounded. A few allow for a '---' before and after the real one.
    constexpr int maxDocuments = 4;
    for (int documents = 0; documents < maxDocuments; ++documents)
      if (!parser.HandleNextDocument(builder))
        return builder.takeRoot();
    return LocatedError(builder.documentLoc(), "invalid YAML: stray text here",
                        {});
  } catch (const YAML::Exception &exception) {
    return syntaxError(text, builder.locate(exception.mark), exception.msg);
  } catch (const LocatedError &problem) {
    return problem;
  }
}

static Expected<YamlNode> asExpected(Parsed parsed) {
  if (auto *problem = std::get_if<LocatedError>(&parsed))
    return llvm::make_error<LocatedError>(std::move(*problem));
  return std::move(*std::get_if<YamlNode>(&parsed));
}

Expected<YamlNode> parseYaml(StringRef text, StringRef file) {
  Expected<std::string> decoded = decodeText(text, file);
  if (!decoded)
    return decoded.takeError();
  return asExpected(parseDecoded(*decoded, file));
}

Expected<YamlNode> readYamlFile(StringRef path) {
  Expected<std::string> text = readTextFile(path, maxYamlBytes);
  if (!text)
    return text.takeError();
  // A spec is read once for each kind that it may be, but parsed only once.
  static thread_local struct {
    std::string path, text;
    Parsed parsed;
  } last;
  if (last.path != path || last.text != *text)
    last = {path.str(), *text, parseDecoded(*text, path)};
  return asExpected(last.parsed);
}

} // namespace perf
