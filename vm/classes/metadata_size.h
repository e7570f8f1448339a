// What classes count for against -XX:MaxMetaspaceSize.
//
// A program must meet the limit with an archive as it would without one. So the
// dumper records what each class would have taken, and a run that uses the
// class is charged that much, beside the memory that it really takes.

#ifndef TENON_VM_CLASSES_METADATA_SIZE_H_
#define TENON_VM_CLASSES_METADATA_SIZE_H_

#include "base/units.h"
#include "classfile/class_file.h"
#include "vm/classes/class_loading.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

// Neither reaches a safepoint. The second is quick, and may lack the last few
// of the JDK's archived classes.
Bytes MetadataSize();
Bytes RecentMetadataSize();

// The group has defined a class from an archive's file.
void ChargeForArchivedFile(ClassGroup& group, const classfile::ClassFile& file);
// It is about to be freed.
void Refund(const ClassGroup& group);

// For the dumper. `file` has taken `size`, with a copy of its bytes.
void RecordFootprint(classfile::ClassFile& file, Bytes size,
                     const ClassDefinition& definition);
// The class is built, and was the first to need `names` of symbols.
void RecordFootprint(Class& klass, Bytes size, Bytes names);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_METADATA_SIZE_H_
