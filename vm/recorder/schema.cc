#include "vm/recorder/schema.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"

namespace tenon::vm::recorder {
namespace {

constexpr std::string_view kModule = "jdk.jfr";
constexpr std::string_view kResource = "jdk/jfr/internal/types/metadata.bin";

constinit KnownMethod open_resource(
    "jdk/internal/loader/BootLoader", "findResourceAsStream",
    "(Ljava/lang/String;Ljava/lang/String;)Ljava/io/InputStream;");
constinit KnownMethod read_all("java/io/InputStream", "readAllBytes", "()[B");

using Types = std::map<std::string, Type, std::less<>>;
constinit std::atomic<const Types*> loaded = nullptr;

// Reads what a DataOutputStream wrote. Past the end, all is zero.
class Input {
 public:
  explicit Input(std::string_view bytes) : rest_(bytes) {}

  uint64_t Number(size_t size) {
    uint64_t value = 0;
    for (const char byte : Take(size)) {
      value = value << 8 | static_cast<uint8_t>(byte);
    }
    return value;
  }
  bool Flag() { return Number(1) != 0; }
  std::string_view Text() { return Take(Number(2)); }
  void SkipTexts(int count) {
    while (count-- > 0) Text();
  }
  void SkipFlags(size_t count) { Take(count); }

  bool is_overrun() const { return is_overrun_; }
  bool is_at_end() const { return rest_.empty(); }

 private:
  std::string_view Take(size_t size) {
    is_overrun_ |= size > rest_.size();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  bool is_overrun_ = false;
};

struct DescribedField {
  std::string_view type;
  bool is_key;
};
using FieldsByType = std::map<std::string_view, std::vector<DescribedField>>;

DescribedField ReadField(Input& input) {
  input.SkipTexts(1);  // The name.
  const std::string_view type = input.Text();
  input.SkipTexts(2);  // A label and a description.
  const bool is_key = input.Flag();
  input.SkipFlags(2);  // Whether it is an array, and unsigned.
  input.SkipTexts(3);  // Annotations, a transition and a relation.
  input.SkipFlags(1);  // Whether it is experimental.
  return {type, is_key};
}

void ReadType(Input& input, Types& types, FieldsByType& all_fields) {
  std::vector<DescribedField> fields;
  for (uint64_t left = input.Number(4); left > 0 && !input.is_overrun();
       --left) {
    fields.push_back(ReadField(input));
  }
  const std::string_view name = input.Text();
  all_fields[name] = std::move(fields);
  Type& type = types[std::string(name)];
  input.SkipTexts(3);  // A label, a description and a category.
  type.has_thread = input.Flag();
  const bool wants_trace = input.Flag();
  const bool is_timed = input.Flag();
  const bool is_periodic = !input.Text().empty();
  const bool has_cutoff = input.Flag();
  type.has_trace = wants_trace && !is_periodic;
  type.has_duration = (is_timed && !is_periodic) || has_cutoff;
  input.SkipFlags(1);  // Whether it is throttled.
  input.SkipTexts(1);  // Its levels.
  input.SkipFlags(2);  // Whether it is experimental, and internal.
  type.id = static_cast<int64_t>(input.Number(8));
  input.SkipFlags(2);  // Whether it is an event, and a relation.
}

void ListPools(Types& types, FieldsByType& fields, std::string_view name,
               std::vector<int64_t>& pools) {
  for (const auto& [type, is_key] : fields[name]) {
    if (!is_key && !fields[type].empty()) {
      ListPools(types, fields, type, pools);
    } else {
      pools.push_back(is_key ? types[std::string(type)].id : 0);
    }
  }
}

// Null if the bytes are not in the form that this expects.
std::unique_ptr<Types> Parse(std::string_view bytes) {
  Input input(bytes);
  auto types = std::make_unique<Types>();
  FieldsByType fields;
  for (uint64_t left = input.Number(4); left > 0 && !input.is_overrun();
       --left) {
    ReadType(input, *types, fields);
  }
  if (input.is_overrun() || !input.is_at_end()) return nullptr;
  for (auto& [name, type] : *types) ListPools(*types, fields, name, type.pools);
  return types;
}

Ref ReadResource(Thread& thread) {
  const Local module(thread, NewString(thread, kModule));
  if (!module) return nullptr;
  const Local name(thread, NewString(thread, kResource));
  if (!name) return nullptr;
  const Local stream(thread, open_resource.Call<Ref>(thread, module, name));
  return stream ? read_all.CallVirtual<Ref>(thread, stream) : nullptr;
}

}  // namespace

bool LoadSchema(Thread& thread) {
  if (loaded != nullptr) return true;
  const Ref array = ReadResource(thread);
  if (thread.has_exception()) return false;
  std::unique_ptr<Types> types = array ? Parse({array.Elements<char>().data(),
                                                array.Elements<char>().size()})
                                       : nullptr;
  if (types == nullptr) {
    return ThrowUnsupported(thread, "this JDK's " + std::string(kResource));
  }
  if (const Types* none = nullptr;
      loaded.compare_exchange_strong(none, types.get())) {
    std::ignore = types.release();
  }
  return true;
}

const Type* FindType(std::string_view name) {
  const Types* types = loaded;
  if (types == nullptr) return nullptr;
  const auto found = types->find(name);
  return found != types->end() ? &found->second : nullptr;
}

}  // namespace tenon::vm::recorder
