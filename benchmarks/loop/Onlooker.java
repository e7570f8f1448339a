import com.sun.jdi.Bootstrap;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.request.EventRequest;
import java.util.List;

/**
 * An idle debugger. It prints the address on the loopback interface at which it waits for a VM. Then, as an IDE does
 * with no breakpoint set, it hears of the VM's classes and threads and stops none of them.
 */
public final class Onlooker {
  public static void main(String[] args) throws Exception {
    ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
        .filter(each -> each.name().equals("com.sun.jdi.SocketListen")).findFirst().orElseThrow();
    var arguments = connector.defaultArguments();
    arguments.get("localAddress").setValue("127.0.0.1");
    String address = connector.startListening(arguments);
    System.out.println("127.0.0.1" + address.substring(address.lastIndexOf(':')));
    VirtualMachine vm = connector.accept(arguments);
    try {
      var requests = vm.eventRequestManager();
      for (EventRequest request : List.of(requests.createThreadStartRequest(), requests.createThreadDeathRequest())) {
        request.setSuspendPolicy(EventRequest.SUSPEND_NONE);
        request.enable();
      }
      while (true) vm.eventQueue().remove().resume();
    } catch (VMDisconnectedException ended) {
      // The benchmark is over.
    }
  }
}
