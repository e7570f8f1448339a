// An object's identifier is its address, and a class's that of its mirror.

#include "vm/management/heap_dump.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstring>
#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "vm/classes/class_loading.h"
#include "vm/classes/unloading.h"
#include "vm/classes/unseen_classes.h"
#include "vm/continuations/virtual_thread.h"
#include "vm/core/frame.h"
#include "vm/core/mount.h"
#include "vm/core/special_accesses.h"
#include "vm/diagnostics/heap_walk.h"
#include "vm/management/census.h"
#include "vm/management/gzip_stream.h"
#include "vm/management/hprof_writer.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"
#include "vm/settings/text.h"
#include "vm/stacks/frozen_stack.h"
#include "vm/stacks/java_frames.h"
#include "vm/stacks/thread_roots.h"

namespace tenon::vm::management {
namespace {

using Tag = HprofWriter::Tag;

// The kinds of entry in a segment.
constexpr uint8_t kFrameRoot = 0x03;
constexpr uint8_t kNativeStackRoot = 0x04;
constexpr uint8_t kClassRoot = 0x05;
constexpr uint8_t kThreadRoot = 0x08;
constexpr uint8_t kClassEntry = 0x20;
constexpr uint8_t kInstanceEntry = 0x21;
constexpr uint8_t kReferenceArrayEntry = 0x22;
constexpr uint8_t kPrimitiveArrayEntry = 0x23;
constexpr uint8_t kOtherRoot = 0xff;

// The serial number of an empty trace, for all that has none. A thread's own is
// one more than the thread's serial number.
constexpr uint32_t kNoTrace = 1;

constinit KnownField<Ref> signers("java/lang/Class", "signers");
constinit KnownClass chunk_class("jdk/internal/vm/StackChunk");
constinit KnownClass virtual_thread_class("java/lang/VirtualThread");

// A field as the file has it. One that its class does not declare has a name in
// angle brackets.
struct DumpedField {
  std::string_view name;
  BasicType type;
  uint32_t offset;
};

// A thread that has a trace. `host` is null if it is virtual and unmounted.
struct Stack {
  Ref java_thread;
  Thread* host;
};

uint64_t IdOf(Ref object) { return object ? object.address().value() : 0; }
uint64_t IdOf(const Class* klass) {
  return klass != nullptr ? IdOf(MirrorOf(klass)) : 0;
}

// The primitive types have the same codes as in `newarray`.
uint8_t CodeOf(BasicType type) {
  return type == BasicType::kReference ? 2 : static_cast<uint8_t>(type);
}

size_t DumpedSize(BasicType type) {
  return type == BasicType::kReference ? sizeof(uint64_t) : SizeOf(type);
}

uint64_t ValueAt(Ref object, size_t offset, BasicType type) {
  if (type == BasicType::kReference) {
    return IdOf(memory::Load(&object.At<HeapSlot>(offset),
                             AccessTo(object, static_cast<int64_t>(offset))));
  }
  uint64_t bits = 0;
  std::memcpy(&bits, &object.At<char>(offset), SizeOf(type));
  return bits;
}

int32_t LineOf(JavaFrame frame) {
  constexpr int32_t kNativeLine = -3;
  const classfile::Code* code = frame.method->info->code;
  return code != nullptr ? code->LineAt(frame.bci) : kNativeLine;
}

class Dump {
 public:
  Dump(Thread& thread, std::FILE* file)
      : thread_(thread),
        out_(file, StartEpochMilliseconds() + UptimeMilliseconds()) {
    for (const Field& field : known::klass.IfLoaded()->fields) {
      if (field.is_static() || field.type != BasicType::kReference) continue;
      const std::string& name =
          made_names_.emplace_back("<" + std::string(field.name->view()) + ">");
      mirror_fields_.push_back({name, field.type, field.offset});
    }
  }

  // Readers want every name, class and trace before the first segment.
  void Write() {
    out_.Record(Tag::kTrace, HprofBytes().U4(kNoTrace).U4(0).U4(0));
    std::unordered_set<uint64_t> mounted;
    ForEachThread([&](Thread& thread) {
      if (!thread.carrier) return;
      stacks_.push_back({LoadRoot(thread.carrier), &thread});
      if (!CarriesVirtualThread(thread)) return;
      stacks_.push_back({LoadRoot(thread.current), &thread});
      mounted.insert(stacks_.back().java_thread.bits());
    });
    std::vector<const Class*> classes;
    WalkHeap(
        [&, of_virtual_threads = virtual_thread_class.IfLoaded()](Ref object) {
          if (IsClass(object)) classes.push_back(ClassOfMirror(object));
          if (object.klass() == of_virtual_threads &&
              !mounted.contains(object.bits()) && HasFrozenFrames(object)) {
            stacks_.push_back({object, nullptr});
          }
        });
    for (const Class* klass : classes) DeclareClass(klass);
    for (uint32_t serial = 0; const Stack& stack : stacks_) {
      DeclareTrace(stack, ++serial);
    }
    for (const Class* klass : classes) WriteClass(klass);
    for (uint32_t serial = 0; const Stack& stack : stacks_) {
      WriteRoots(stack, ++serial);
    }
    VisitGlobalMarkingRoots([&](Ref* root) {
      const Ref object = LoadRoot(*root);
      if (object && !IsClass(object)) {
        out_.Entry().U1(kOtherRoot).Id(IdOf(object));
      }
    });
    WalkHeap([&](Ref object) { WriteObject(object); });
    out_.Finish();
  }

 private:
  // The mirror of a primitive type is dumped as an ordinary instance.
  static bool IsClass(Ref object) {
    return object.klass()->shape.kind == Shape::Kind::kMirror &&
           ClassOfMirror(object)->mirror != nullptr &&
           !ClassOfMirror(object)->is_primitive();
  }

  static bool CarriesVirtualThread(const Thread& thread) {
    return VirtualThreadMount(thread) != nullptr &&
           LoadRoot(thread.current) != LoadRoot(thread.carrier);
  }

  // Its constructor may not have got as far as the continuation.
  static bool HasFrozenFrames(Ref virtual_thread) {
    const Ref continuation =
        continuations::VirtualThread(virtual_thread).continuation();
    return continuation && !FrozenStack(continuation).empty();
  }

  JavaFrames FramesOf(const Stack& stack) const {
    if (stack.host == nullptr) {
      return JavaFrames::Frozen(
          thread_,
          continuations::VirtualThread(stack.java_thread).continuation());
    }
    if (!CarriesVirtualThread(*stack.host)) return JavaFrames(*stack.host);
    return stack.java_thread == LoadRoot(stack.host->carrier)
               ? JavaFrames::OfCarrier(*stack.host)
               : JavaFrames::OfCurrent(*stack.host);
  }

  // The format has no place for the fields of a Class object itself. Those that
  // refer to something pass for statics, or a reader would take that for
  // garbage.
  std::vector<DumpedField> StaticFieldsOf(const Class* klass) const {
    std::vector<DumpedField> fields;
    for (const Field& field : klass->fields) {
      if (field.is_static()) {
        fields.push_back({field.name->view(), field.type, field.offset});
      }
    }
    for (const DumpedField& field : mirror_fields_) {
      if (fields.size() < UINT16_MAX &&
          ValueAt(MirrorOf(klass), field.offset, field.type) != 0) {
        fields.push_back(field);
      }
    }
    return fields;
  }

  // Without those that the class inherits.
  void ForEachOwnField(const Class* klass,
                       FunctionRef<void(DumpedField)> visit) const {
    for (const Field& field : klass->fields) {
      if (!field.is_static()) {
        visit({field.name->view(), field.type, field.offset});
      }
    }
    if (klass != chunk_class_) return;
    visit({"<words>", BasicType::kReference, pinned::kChunkWords});
    visit({"<references>", BasicType::kReference, pinned::ChunkReferences()});
  }

  uint64_t TextId(std::string_view text) {
    const auto [entry, is_new] = text_ids_.emplace(text, text_ids_.size() + 1);
    if (is_new) {
      out_.Record(Tag::kText, HprofBytes().Id(entry->second).Append(text));
    }
    return entry->second;
  }

  void DeclareClass(const Class* klass) {
    const uint64_t name = TextId(klass->name->view());
    for (const DumpedField& field : StaticFieldsOf(klass)) TextId(field.name);
    ForEachOwnField(klass, [&](DumpedField field) { TextId(field.name); });
    out_.Record(
        Tag::kLoadClass,
        HprofBytes().U4(klass->index).Id(IdOf(klass)).U4(kNoTrace).Id(name));
  }

  void DeclareTrace(const Stack& stack, uint32_t serial) {
    HprofBytes frame_ids;
    JavaFrames frames = FramesOf(stack);
    for (JavaFrame frame; frames.Next(frame);) {
      const Method* method = frame.method;
      frame_ids.Id(++frame_count_);
      out_.Record(Tag::kFrame,
                  HprofBytes()
                      .Id(frame_count_)
                      .Id(TextId(method->name->view()))
                      .Id(TextId(method->descriptor->view()))
                      .Id(TextId(method->holder->file->source_file()))
                      .U4(method->holder->index)
                      .U4(LineOf(frame)));
    }
    out_.Record(Tag::kTrace,
                HprofBytes()
                    .U4(kNoTrace + serial)
                    .U4(serial)
                    .U4(frame_ids.bytes().size() / sizeof(uint64_t))
                    .Append(frame_ids.bytes()));
  }

  // What a compiled frame holds is put down to its innermost method.
  void WriteRoots(const Stack& stack, uint32_t serial) {
    out_.Entry()
        .U1(kThreadRoot)
        .Id(IdOf(stack.java_thread))
        .U4(serial)
        .U4(kNoTrace + serial);
    JavaFrames frames = FramesOf(stack);
    Address visited;
    uint32_t depth = 0;
    for (JavaFrame each; frames.Next(each); ++depth) {
      const Frame& frame = frames.last_frame();
      if (std::exchange(visited, frame.fp()) == frame.fp()) continue;
      VisitRootsInFrame(thread_, frame, [&](Ref* root) {
        if (!*root) return;
        out_.Entry()
            .U1(kFrameRoot)
            .Id(IdOf(LoadRoot(*root)))
            .U4(serial)
            .U4(depth);
      });
    }
    if (stack.host != nullptr &&
        stack.java_thread == LoadRoot(stack.host->carrier)) {
      WriteRootsOutsideFrames(*stack.host, serial);
    }
  }

  void WriteRootsOutsideFrames(Thread& thread, uint32_t serial) {
    std::unordered_set<const Ref*> in_frames;
    for (Frame frame = Frame::Top(thread); frame; frame = frame.Caller()) {
      VisitRootsInFrame(thread, frame,
                        [&](Ref* root) { in_frames.insert(root); });
    }
    VisitThreadRoots(thread, [&](Ref* root) {
      if (!*root || in_frames.contains(root)) return;
      out_.Entry().U1(kNativeStackRoot).Id(IdOf(LoadRoot(*root))).U4(serial);
    });
  }

  void WriteClass(const Class* klass) {
    const Ref mirror = MirrorOf(klass);
    if (klass->loader->is_boot()) out_.Entry().U1(kClassRoot).Id(IdOf(mirror));
    HprofBytes& entry = out_.Entry();
    entry.U1(kClassEntry).Id(IdOf(mirror)).U4(kNoTrace).Id(IdOf(klass->super));
    entry.Id(IdOf(klass->loader->java_object())).Id(IdOf(signers.Get(mirror)));
    entry.Id(IdOf(known::class_domain.Get(mirror))).Id(0).Id(0);
    entry.U4(SizeOfFields(klass)).U2(/*constants*/ 0);
    const std::vector<DumpedField> statics = StaticFieldsOf(klass);
    entry.U2(statics.size());
    for (const DumpedField& field : statics) {
      entry.Id(TextId(field.name)).U1(CodeOf(field.type));
      WriteField(entry, mirror, field);
    }
    size_t count = 0;
    ForEachOwnField(klass, [&](DumpedField /*field*/) { ++count; });
    entry.U2(count);
    ForEachOwnField(klass, [&](DumpedField field) {
      entry.Id(TextId(field.name)).U1(CodeOf(field.type));
    });
  }

  void ForEachInstanceField(const Class* klass,
                            FunctionRef<void(DumpedField)> visit) const {
    for (; klass != nullptr; klass = klass->super) {
      ForEachOwnField(klass, visit);
    }
  }

  size_t SizeOfFields(const Class* klass) const {
    size_t size = 0;
    ForEachInstanceField(
        klass, [&](DumpedField field) { size += DumpedSize(field.type); });
    return size;
  }

  static void WriteField(HprofBytes& entry, Ref object, DumpedField field) {
    entry.Number(ValueAt(object, field.offset, field.type),
                 DumpedSize(field.type));
  }

  void WriteObject(Ref object) {
    const Class* klass = object.klass();
    if (klass->is_array()) return WriteArray(object);
    if (IsClass(object)) return;
    HprofBytes& entry = out_.Entry();
    entry.U1(kInstanceEntry).Id(IdOf(object)).U4(kNoTrace).Id(IdOf(klass));
    entry.U4(SizeOfFields(klass));
    ForEachInstanceField(
        klass, [&](DumpedField field) { WriteField(entry, object, field); });
  }

  void WriteArray(Ref array) {
    const Class* klass = array.klass();
    const BasicType type = klass->component->type;
    const bool has_references = type == BasicType::kReference;
    const size_t length = std::min<size_t>(
        array.length(), HprofWriter::kLargestArray / DumpedSize(type));
    HprofBytes& entry = out_.Entry();
    entry.U1(has_references ? kReferenceArrayEntry : kPrimitiveArrayEntry);
    entry.Id(IdOf(array)).U4(kNoTrace).U4(length);
    has_references ? entry.Id(IdOf(klass)) : entry.U1(CodeOf(type));
    out_.Elements(length, DumpedSize(type), [&](size_t i) {
      return ValueAt(array, klass->shape.size + i * SizeOf(type), type);
    });
  }

  Thread& thread_;
  HprofWriter out_;
  const Class* const chunk_class_ = chunk_class.IfLoaded();
  std::deque<std::string> made_names_;
  std::vector<DumpedField> mirror_fields_;
  std::unordered_map<std::string_view, uint64_t> text_ids_;
  std::vector<Stack> stacks_;  // By serial number, from 1.
  uint64_t frame_count_ = 0;
};

}  // namespace

std::optional<std::string> DumpHeap(Thread& thread, const std::string& path,
                                    bool overwrite, std::string& summary,
                                    int gzip_level) {
  const int64_t start = UptimeMilliseconds();
  const int descriptor = open(
      path.c_str(),
      O_WRONLY | O_CREAT | O_CLOEXEC | (overwrite ? O_TRUNC : O_EXCL), 0600);
  if (descriptor < 0) return std::strerror(errno);
  std::FILE* file = gzip_level != 0 ? OpenGzipStream(descriptor, gzip_level)
                                    : fdopen(descriptor, "w");
  if (file == nullptr) return std::strerror(errno);
  int error = 0;
  DropUnseenClasses(thread);
  {
    const StoppedWorld stopped(thread, "HeapDump");
    Dump(thread, file).Write();
    if (std::ferror(file) != 0) error = errno;
  }
  if (std::fclose(file) != 0 && error == 0) error = errno;
  if (error != 0) return std::strerror(error);
  struct stat status = {};
  stat(path.c_str(), &status);
  const int64_t size = status.st_size;
  const int64_t time = UptimeMilliseconds() - start;
  summary = Format("Heap dump file created [%" PRId64 " bytes in %" PRId64
                   ".%03" PRId64 " secs]\n",
                   size, time / 1000, time % 1000);
  return std::nullopt;
}

std::string ClassHistogram(Thread& thread) {
  struct Row {
    size_t bytes = 0;
    size_t instances = 0;
    std::string name;
  };
  std::vector<Row> rows;
  DropUnseenClasses(thread);
  {
    const StoppedWorld stopped(thread, "ClassHistogram");
    WalkHeap([&](Ref object) {
      const Class* klass = object.klass();
      if (klass->index >= rows.size()) rows.resize(klass->index + 1);
      Row& row = rows[klass->index];
      if (row.instances++ == 0) row.name = klass->ExternalName();
      row.bytes += SizeOfObject(object).count();
    });
  }
  std::ranges::sort(rows, std::greater(), &Row::bytes);
  std::string text =
      " num     #instances         #bytes  class name (module)\n"
      "-------------------------------------------------------\n";
  Row total;
  for (int rank = 0; const Row& row : rows) {
    if (row.instances == 0) break;
    text += Format("%4d: %13zu %14zu  %s\n", ++rank, row.instances, row.bytes,
                   row.name.c_str());
    total.instances += row.instances;
    total.bytes += row.bytes;
  }
  return text + Format("Total %13zu %14zu\n", total.instances, total.bytes);
}

}  // namespace tenon::vm::management
