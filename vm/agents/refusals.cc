// The functions of JVMTI that libinstrument does not use. A native library can
// still reach them through GetEnv.

#include "vm/agents/environment.h"
#include "vm/settings/messages.h"

namespace tenon::vm::agents {

jvmtiError RefuseFunction(const char* name) {
  Print(stderr, "Tenon does not support JVMTI's %s\n", name);
  return JVMTI_ERROR_NOT_AVAILABLE;
}

void AddRefusals(jvmtiInterface_1_& table) {
#define TENON_REFUSE(name) \
  table.name = [](auto...) { return RefuseFunction(#name); }
  TENON_REFUSE(AddModuleExports);
  TENON_REFUSE(AddModuleOpens);
  TENON_REFUSE(AddModuleProvides);
  TENON_REFUSE(AddModuleReads);
  TENON_REFUSE(AddModuleUses);
  TENON_REFUSE(ClearAllFramePops);
  TENON_REFUSE(ClearBreakpoint);
  TENON_REFUSE(ClearFieldAccessWatch);
  TENON_REFUSE(ClearFieldModificationWatch);
  TENON_REFUSE(CreateRawMonitor);
  TENON_REFUSE(DestroyRawMonitor);
  TENON_REFUSE(FollowReferences);
  TENON_REFUSE(ForceEarlyReturnDouble);
  TENON_REFUSE(ForceEarlyReturnFloat);
  TENON_REFUSE(ForceEarlyReturnInt);
  TENON_REFUSE(ForceEarlyReturnLong);
  TENON_REFUSE(ForceEarlyReturnObject);
  TENON_REFUSE(ForceEarlyReturnVoid);
  TENON_REFUSE(ForceGarbageCollection);
  TENON_REFUSE(GenerateEvents);
  TENON_REFUSE(GetAllModules);
  TENON_REFUSE(GetAllStackTraces);
  TENON_REFUSE(GetAllThreads);
  TENON_REFUSE(GetArgumentsSize);
  TENON_REFUSE(GetAvailableProcessors);
  TENON_REFUSE(GetBytecodes);
  TENON_REFUSE(GetClassFields);
  TENON_REFUSE(GetClassLoader);
  TENON_REFUSE(GetClassMethods);
  TENON_REFUSE(GetClassModifiers);
  TENON_REFUSE(GetClassSignature);
  TENON_REFUSE(GetClassStatus);
  TENON_REFUSE(GetClassVersionNumbers);
  TENON_REFUSE(GetConstantPool);
  TENON_REFUSE(GetCurrentContendedMonitor);
  TENON_REFUSE(GetCurrentThread);
  TENON_REFUSE(GetCurrentThreadCpuTime);
  TENON_REFUSE(GetCurrentThreadCpuTimerInfo);
  TENON_REFUSE(GetErrorName);
  TENON_REFUSE(GetExtensionEvents);
  TENON_REFUSE(GetExtensionFunctions);
  TENON_REFUSE(GetFieldDeclaringClass);
  TENON_REFUSE(GetFieldModifiers);
  TENON_REFUSE(GetFieldName);
  TENON_REFUSE(GetFrameCount);
  TENON_REFUSE(GetFrameLocation);
  TENON_REFUSE(GetImplementedInterfaces);
  TENON_REFUSE(GetJLocationFormat);
  TENON_REFUSE(GetJNIFunctionTable);
  TENON_REFUSE(GetLineNumberTable);
  TENON_REFUSE(GetLocalDouble);
  TENON_REFUSE(GetLocalFloat);
  TENON_REFUSE(GetLocalInstance);
  TENON_REFUSE(GetLocalInt);
  TENON_REFUSE(GetLocalLong);
  TENON_REFUSE(GetLocalObject);
  TENON_REFUSE(GetLocalVariableTable);
  TENON_REFUSE(GetMaxLocals);
  TENON_REFUSE(GetMethodDeclaringClass);
  TENON_REFUSE(GetMethodLocation);
  TENON_REFUSE(GetMethodModifiers);
  TENON_REFUSE(GetMethodName);
  TENON_REFUSE(GetObjectHashCode);
  TENON_REFUSE(GetObjectMonitorUsage);
  TENON_REFUSE(GetObjectsWithTags);
  TENON_REFUSE(GetOwnedMonitorInfo);
  TENON_REFUSE(GetOwnedMonitorStackDepthInfo);
  TENON_REFUSE(GetSourceDebugExtension);
  TENON_REFUSE(GetSourceFileName);
  TENON_REFUSE(GetStackTrace);
  TENON_REFUSE(GetSystemProperties);
  TENON_REFUSE(GetSystemProperty);
  TENON_REFUSE(GetTag);
  TENON_REFUSE(GetThreadCpuTime);
  TENON_REFUSE(GetThreadCpuTimerInfo);
  TENON_REFUSE(GetThreadGroupChildren);
  TENON_REFUSE(GetThreadGroupInfo);
  TENON_REFUSE(GetThreadInfo);
  TENON_REFUSE(GetThreadListStackTraces);
  TENON_REFUSE(GetThreadState);
  TENON_REFUSE(GetTime);
  TENON_REFUSE(GetTimerInfo);
  TENON_REFUSE(GetTopThreadGroups);
  TENON_REFUSE(GetVersionNumber);
  TENON_REFUSE(InterruptThread);
  TENON_REFUSE(IsArrayClass);
  TENON_REFUSE(IsFieldSynthetic);
  TENON_REFUSE(IsInterface);
  TENON_REFUSE(IsMethodNative);
  TENON_REFUSE(IsMethodObsolete);
  TENON_REFUSE(IsMethodSynthetic);
  TENON_REFUSE(IsModifiableModule);
  TENON_REFUSE(IterateOverHeap);
  TENON_REFUSE(IterateOverInstancesOfClass);
  TENON_REFUSE(IterateOverObjectsReachableFromObject);
  TENON_REFUSE(IterateOverReachableObjects);
  TENON_REFUSE(IterateThroughHeap);
  TENON_REFUSE(NotifyFramePop);
  TENON_REFUSE(PopFrame);
  TENON_REFUSE(RawMonitorEnter);
  TENON_REFUSE(RawMonitorExit);
  TENON_REFUSE(RawMonitorNotify);
  TENON_REFUSE(RawMonitorNotifyAll);
  TENON_REFUSE(RawMonitorWait);
  TENON_REFUSE(RelinquishCapabilities);
  TENON_REFUSE(ResumeAllVirtualThreads);
  TENON_REFUSE(ResumeThread);
  TENON_REFUSE(ResumeThreadList);
  TENON_REFUSE(RunAgentThread);
  TENON_REFUSE(SetBreakpoint);
  TENON_REFUSE(SetExtensionEventCallback);
  TENON_REFUSE(SetFieldAccessWatch);
  TENON_REFUSE(SetFieldModificationWatch);
  TENON_REFUSE(SetHeapSamplingInterval);
  TENON_REFUSE(SetJNIFunctionTable);
  TENON_REFUSE(SetLocalDouble);
  TENON_REFUSE(SetLocalFloat);
  TENON_REFUSE(SetLocalInt);
  TENON_REFUSE(SetLocalLong);
  TENON_REFUSE(SetLocalObject);
  TENON_REFUSE(SetNativeMethodPrefix);
  TENON_REFUSE(SetSystemProperty);
  TENON_REFUSE(SetTag);
  TENON_REFUSE(SetVerboseFlag);
  TENON_REFUSE(StopThread);
  TENON_REFUSE(SuspendAllVirtualThreads);
  TENON_REFUSE(SuspendThread);
  TENON_REFUSE(SuspendThreadList);
#undef TENON_REFUSE
}

}  // namespace tenon::vm::agents
