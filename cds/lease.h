// Keeps what a process has mapped of a file from changing under it.
//
// A private mapping is no copy: it shows later writes to the file, and
// truncation discards even the pages that the process has written to. But the
// kernel makes whoever opens a leased file for writing wait, and signals the
// holder, who then moves the mappings to memory of its own. The lease needs no
// descriptor. It ends with the last mapping, and that lets the writer go on.

#ifndef TENON_CDS_LEASE_H_
#define TENON_CDS_LEASE_H_

#include "base/units.h"
#include "cds/file.h"

namespace tenon::cds {

// Fails if the file is another user's or is open for writing, if its file
// system has no leases, or if SIGRTMAX-3 is blocked or has another use.
[[nodiscard]] bool TakeLease(const File& file);

// Names a writable mapping of a leased file, which is never unmapped.
void MoveWhenLeaseBreaks(Address start, Bytes size);

}  // namespace tenon::cds

#endif  // TENON_CDS_LEASE_H_
