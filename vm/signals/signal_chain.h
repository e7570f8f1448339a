// Signals that both the VM and its host may want. The VM's handler comes first,
// and passes on what is not its own: to the handler that was there before or,
// if the JDK's libjsig is preloaded, to whichever was installed last.

#ifndef TENON_VM_SIGNALS_SIGNAL_CHAIN_H_
#define TENON_VM_SIGNALS_SIGNAL_CHAIN_H_

#include <csignal>
#include <initializer_list>

namespace tenon::vm {

using SignalHandler = void (*)(int number, siginfo_t* info, void* context);

// libjsig keeps the handler first for the `guarded` signals. Anyone may take
// the `others` over. It is called once.
void ShareSignals(std::initializer_list<int> guarded,
                  std::initializer_list<int> others, SignalHandler handler);

// Calls the host's handler as the kernel would have. Returns false if there is
// none.
bool PassToHost(int number, siginfo_t* info, void* context);

}  // namespace tenon::vm

#endif  // TENON_VM_SIGNALS_SIGNAL_CHAIN_H_
