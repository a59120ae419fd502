// Models as the rows of a table.

#include "formats/models/Families.h"
#include "formats/models/Models.h"
#include "support/Csv.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::Expected;
using llvm::StringRef;

namespace perf::models {

/// Each is also the name of its field.
static constexpr StringRef sizeColumns[] = {"layers",
                                            "decoder_layers",
                                            "hidden",
                                            "ffn_hidden",
                                            "heads",
                                            "kv_heads",
                                            "head_dim",
                                            "vocab",
                                            "max_positions",
                                            "experts",
                                            "experts_per_token",
                                            "expert_ffn_hidden",
                                            "shared_experts",
                                            "dense_layers",
                                            "mla_kv_rank",
                                            "mla_q_rank",
                                            "mla_rope_dim"};
static constexpr StringRef flagColumns[] = {"gated_mlp", "tied_embeddings"};

static std::optional<CsvCell> cellOf(const CsvTable &table, const CsvRow &row,
                                     StringRef column) {
  const std::optional<unsigned> index = table.find(column);
  if (!index || row[*index].absent())
    return column == "ffn_hidden" ? cellOf(table, row, "ffn") : std::nullopt;
  return row[*index];
}

static YamlNode nodeOf(const CsvCell &cell, StringRef column, StringRef text) {
  YamlNode node{YamlNode::Scalar, cell.loc(), text.str()};
  node.key = column.str();
  return node;
}

static Expected<Fields> readCells(const CsvTable &table, const CsvRow &row) {
  Fields fields;
  for (const StringRef column : sizeColumns) {
    const std::optional<CsvCell> cell = cellOf(table, row, column);
    if (!cell)
      continue;
    Expected<int64_t> size = cell->asInteger(0);
    if (!size)
      return size.takeError();
    if (*size > 0)
      fields[column] = nodeOf(*cell, column, std::to_string(*size));
  }
  for (const StringRef column : flagColumns) {
    const std::optional<CsvCell> cell = cellOf(table, row, column);
    if (!cell)
      continue;
    Expected<bool> flag = cell->asBool();
    if (!flag)
      return flag.takeError();
    fields[column] = nodeOf(*cell, column, *flag ? "true" : "false");
  }
  if (const std::optional<CsvCell> head = cellOf(table, row, "head")) {
    if (head->text().equals_insensitive("none"))
      fields["head"] = nodeOf(*head, "head", "none");
    else if (head->text().contains_insensitive("classifier"))
      fields["head"] = nodeOf(*head, "head", "classifier");
  }
  return fields;
}

static StringRef likeliestFamily(const Fields &fields) {
  if (fields.contains("mla_kv_rank"))
    return "deepseek_v2";
  const auto gated = fields.find("gated_mlp");
  return gated != fields.end() && gated->second.text == "false" ? "gpt2"
                                                                : "llama";
}

Expected<TransformerConfig> configOfRow(const CsvTable &table,
                                        const CsvRow &row) {
  std::vector<std::string> assumptions;
  if (const std::optional<CsvCell> file = cellOf(table, row, "hf_config")) {
    llvm::SmallString<128> path(file->text());
    llvm::sys::path::make_absolute(llvm::sys::path::parent_path(row.loc().file),
                                   path);
    if (llvm::sys::fs::is_regular_file(path))
      return readConfigFile(path);
    assumptions.push_back("There is no file '" + path.str().str() +
                          "', so the table's columns describe the model.");
  }
  Expected<Fields> fields = readCells(table, row);
  if (!fields)
    return fields.takeError();
  const std::optional<CsvCell> named = cellOf(table, row, "family");
  Expected<YamlNode> family =
      findFamily(named ? nodeOf(*named, "family", named->text())
                       : nodeOf(row[0], "family", likeliestFamily(*fields)));
  if (!family)
    return family.takeError();
  if (named && family->find("vision"))
    return named->error("a row cannot describe both parts of a " + family->key +
                        " model; name its config.json in 'hf_config'");
  if (!named)
    assumptions.push_back("What the table leaves out is as in " + family->key +
                          ".");
  const bool headless = !fields->contains("vocab") && !fields->contains("head");
  for (const auto &[field, value] : defaultFields(*family))
    if (field != "kv_heads" && field != "head_dim")
      fields->try_emplace(field, value);
  Expected<TransformerConfig> config =
      configOfFields(*fields, family->key, row.loc());
  if (!config)
    return config;
  config->assumptions = std::move(assumptions);
  if (headless)
    config->head = Head::None;
  return config;
}

Expected<std::map<std::string, TransformerConfig>>
readModelTable(StringRef path) {
  Expected<CsvTable> table =
      CsvTable::read(path, {"model", "layers", "hidden", "hf_config"});
  if (!table)
    return table.takeError();
  Expected<unsigned> column = table->require("model");
  if (!column)
    return column.takeError();
  std::map<std::string, TransformerConfig> models;
  for (const CsvRow &row : table->rows()) {
    Expected<TransformerConfig> config = configOfRow(*table, row);
    if (!config)
      return config.takeError();
    const CsvCell name = row[*column];
    if (!models.try_emplace(name.text().str(), std::move(*config)).second)
      return name.error("'" + name.text() + "' is given twice; keep one");
  }
  return models;
}

} // namespace perf::models
