#include "tools/cds/listing.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace tenon::cds {
namespace {

char Unescape(char c) { return c == 't' ? '\t' : c == 'n' ? '\n' : c; }

// Graphviz gives a meaning to backslashes and to entities, even in quotes.
std::string NodeFor(const std::string& name) {
  return '"' +
         absl::StrReplaceAll(Printable(name),
                             {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}}) +
         '"';
}

}  // namespace

Listing::Listing(std::string_view text) {
  Record line(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 1 < text.size()) {
      line.back() += Unescape(text[++i]);
    } else if (text[i] == '\t') {
      line.emplace_back();
    } else if (text[i] == '\n') {
      lines_.push_back(std::exchange(line, Record(1)));
    } else {
      line.back() += text[i];
    }
  }
  lines_.push_back(std::move(line));
}

std::vector<Listing::Record> Listing::Records(std::string_view kind) const {
  std::vector<Record> records;
  for (const Record& line : lines_) {
    if (line.size() > 1 && line[0] == kind) {
      records.emplace_back(line.begin() + 1, line.end());
    }
  }
  return records;
}

std::string Listing::Table(std::string_view kind, NameFilter accepts) const {
  std::vector<Record> records = Records(kind);
  std::ranges::sort(records);
  std::string table;
  for (const Record& record : records) {
    if (!accepts(record[0])) continue;
    for (const std::string& field : record) table += Printable(field) + '\t';
    table.back() = '\n';
  }
  return table;
}

std::string Listing::ModuleGraph(NameFilter accepts) const {
  std::string graph = "digraph modules {\n";
  for (const Record& module : Records("module")) {
    if (accepts(module[0])) graph += "  " + NodeFor(module[0]) + ";\n";
  }
  for (const Record& edge : Records("reads")) {
    if (edge.size() == 2 && accepts(edge[0]) && accepts(edge[1])) {
      graph += "  " + NodeFor(edge[0]) + " -> " + NodeFor(edge[1]) + ";\n";
    }
  }
  return graph + "}\n";
}

std::string Printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '\\') {
      result += "\\\\";
    } else if (absl::ascii_iscntrl(c)) {
      absl::StrAppend(&result, "\\x", absl::Hex(c, absl::kZeroPad2));
    } else {
      result += c;
    }
  }
  return result;
}

}  // namespace tenon::cds
