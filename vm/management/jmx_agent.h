// Starting and stopping the JDK's JMX agent, which JConsole and VisualVM talk
// to.

#ifndef TENON_VM_MANAGEMENT_JMX_AGENT_H_
#define TENON_VM_MANAGEMENT_JMX_AGENT_H_

#include <array>
#include <string>

#include "vm/core/thread.h"
#include "vm/management/commands.h"

namespace tenon::vm::management {

// Starts it if a -Dcom.sun.management option asks for it. Returns false if it
// throws.
[[nodiscard]] bool StartAgentIfAsked(Thread& thread);

// The commands ManagementAgent.*
std::string StartLocalAgent(Thread& thread, const Arguments& arguments);
std::string StartRemoteAgent(Thread& thread, const Arguments& arguments);
std::string StopRemoteAgent(Thread& thread, const Arguments& arguments);
std::string DescribeAgent(Thread& thread, const Arguments& arguments);

// Each is a property's name, less "com.sun.management.".
inline constexpr auto kRemoteAgentParameters = [] {
  constexpr auto kOption = Parameter::Kind::kOption;
  return std::to_array<Parameter>({
      {"config.file", kOption,
       "A file of properties for what is not given here."},
      {"jmxremote.host", kOption, "The address to listen on."},
      {"jmxremote.port", kOption, "The registry's port."},
      {"jmxremote.rmi.port", kOption, "The server's port."},
      {"jmxremote.authenticate", kOption, "Whether clients must log in."},
      {"jmxremote.password.file", kOption, "Their passwords."},
      {"jmxremote.access.file", kOption, "What each may do."},
      {"jmxremote.login.config", kOption, "A JAAS entry to log them in by."},
      {"jmxremote.ssl", kOption, "Whether the server uses TLS."},
      {"jmxremote.registry.ssl", kOption, "Whether the registry does."},
      {"jmxremote.ssl.config.file", kOption, "The key stores' properties."},
      {"jmxremote.ssl.enabled.cipher.suites", kOption, "The suites to offer."},
      {"jmxremote.ssl.enabled.protocols", kOption, "The versions to offer."},
      {"jmxremote.ssl.need.client.auth", kOption,
       "Whether clients need a certificate."},
      {"jmxremote.autodiscovery", kOption,
       "Whether the agent announces itself on the network."},
      {"jdp.address", kOption, "The group that it announces itself to."},
      {"jdp.port", kOption, "That group's port."},
      {"jdp.source_addr", kOption, "The interface that it sends from."},
      {"jdp.ttl", kOption, "The hops that an announcement may take."},
      {"jdp.pause", kOption, "The seconds between announcements."},
      {"jdp.name", kOption, "The name that it gives."},
  });
}();

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_JMX_AGENT_H_
