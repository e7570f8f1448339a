// The JDK's libraries are bound when they are loaded, so every function that
// they import must exist. These are the ones that have no body here. Each
// throws an InternalError that names it, which reaches Java when the native
// method returns.

#include <jni.h>

#include <cstdint>

#include "base/check.h"
#include "vm/jni/environment.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/stack_trace.h"

namespace tenon::vm::jni {
namespace {

[[gnu::cold, gnu::noinline]] intptr_t Refuse(const char* what) {
  Thread* thread = Thread::Current();
  if (thread == nullptr) Fatal("Tenon does not support %s", what);
  const ThrowingScope vm(*thread);
  return ThrowUnsupported(*thread, what);
}

}  // namespace

#define TENON_UNBOUND(name) \
  extern "C" JNIEXPORT intptr_t JVM_##name() { return Refuse("JVM_" #name); }

// libjava only forwards a native method to each of these, and the VM binds that
// method itself, with no JNI transition.
TENON_UNBOUND(AddModuleExports)
TENON_UNBOUND(AddModuleExportsToAll)
TENON_UNBOUND(AddModuleExportsToAllUnnamed)
TENON_UNBOUND(AddReadsModule)
TENON_UNBOUND(AreNestMates)
TENON_UNBOUND(AssertionStatusDirectives)
TENON_UNBOUND(CallStackWalk)
TENON_UNBOUND(ConstantPoolGetClassAt)
TENON_UNBOUND(ConstantPoolGetClassAtIfLoaded)
TENON_UNBOUND(ConstantPoolGetClassRefIndexAt)
TENON_UNBOUND(ConstantPoolGetDoubleAt)
TENON_UNBOUND(ConstantPoolGetFieldAt)
TENON_UNBOUND(ConstantPoolGetFieldAtIfLoaded)
TENON_UNBOUND(ConstantPoolGetFloatAt)
TENON_UNBOUND(ConstantPoolGetIntAt)
TENON_UNBOUND(ConstantPoolGetLongAt)
TENON_UNBOUND(ConstantPoolGetMemberRefInfoAt)
TENON_UNBOUND(ConstantPoolGetMethodAt)
TENON_UNBOUND(ConstantPoolGetMethodAtIfLoaded)
TENON_UNBOUND(ConstantPoolGetNameAndTypeRefIndexAt)
TENON_UNBOUND(ConstantPoolGetNameAndTypeRefInfoAt)
TENON_UNBOUND(ConstantPoolGetSize)
TENON_UNBOUND(ConstantPoolGetStringAt)
TENON_UNBOUND(ConstantPoolGetTagAt)
TENON_UNBOUND(ConstantPoolGetUTF8At)
TENON_UNBOUND(CreateThreadSnapshot)
TENON_UNBOUND(CurrentCarrierThread)
TENON_UNBOUND(DefineModule)
TENON_UNBOUND(DesiredAssertionStatus)
TENON_UNBOUND(DumpThreads)
TENON_UNBOUND(EnsureMaterializedForStackWalk_func)
TENON_UNBOUND(ExpandStackFrameInfo)
TENON_UNBOUND(FillInStackTrace)
TENON_UNBOUND(FindClassFromCaller)
TENON_UNBOUND(FindPrimitiveClass)
TENON_UNBOUND(FindScopedValueBindings)
TENON_UNBOUND(GetAllThreads)
TENON_UNBOUND(GetAndClearReferencePendingList)
TENON_UNBOUND(GetArrayElement)
TENON_UNBOUND(GetCDSConfigStatus)
TENON_UNBOUND(GetCallerClass)
TENON_UNBOUND(GetClassAccessFlags)
TENON_UNBOUND(GetClassAnnotations)
TENON_UNBOUND(GetClassConstantPool)
TENON_UNBOUND(GetClassDeclaredConstructors)
TENON_UNBOUND(GetClassDeclaredFields)
TENON_UNBOUND(GetClassDeclaredMethods)
TENON_UNBOUND(GetClassFileVersion)
TENON_UNBOUND(GetClassInterfaces)
TENON_UNBOUND(GetClassSignature)
TENON_UNBOUND(GetClassTypeAnnotations)
TENON_UNBOUND(GetDeclaredClasses)
TENON_UNBOUND(GetDeclaringClass)
TENON_UNBOUND(GetEnclosingMethodInfo)
TENON_UNBOUND(GetExtendedNPEMessage)
TENON_UNBOUND(GetFieldTypeAnnotations)
TENON_UNBOUND(GetMethodParameters)
TENON_UNBOUND(GetMethodTypeAnnotations)
TENON_UNBOUND(GetNanoTimeAdjustment)
TENON_UNBOUND(GetNestHost)
TENON_UNBOUND(GetNestMembers)
TENON_UNBOUND(GetNextThreadIdOffset)
TENON_UNBOUND(GetPermittedSubclasses)
TENON_UNBOUND(GetPrimitiveArrayElement)
TENON_UNBOUND(GetRandomSeedForDumping)
TENON_UNBOUND(GetRecordComponents)
TENON_UNBOUND(GetSimpleBinaryName)
TENON_UNBOUND(GetStackTrace)
TENON_UNBOUND(GetSystemPackage)
TENON_UNBOUND(GetSystemPackages)
TENON_UNBOUND(GetVmArguments)
TENON_UNBOUND(HasReferencePendingList)
TENON_UNBOUND(InitClassName)
TENON_UNBOUND(InitStackTraceElement)
TENON_UNBOUND(InitStackTraceElementArray)
TENON_UNBOUND(InitializeFromArchive)
TENON_UNBOUND(Interrupt)
TENON_UNBOUND(InvokeMethod)
TENON_UNBOUND(IsContinuationsSupported)
TENON_UNBOUND(IsFinalizationEnabled)
TENON_UNBOUND(IsHiddenClass)
TENON_UNBOUND(IsPreviewEnabled)
TENON_UNBOUND(IsRecord)
TENON_UNBOUND(LatestUserDefinedLoader)
TENON_UNBOUND(LookupDefineClass)
TENON_UNBOUND(LookupLambdaProxyClassFromArchive)
TENON_UNBOUND(MoreStackWalk)
TENON_UNBOUND(NeedsClassInitBarrierForCDS)
TENON_UNBOUND(NewArray)
TENON_UNBOUND(NewInstanceFromConstructor)
TENON_UNBOUND(NewMultiArray)
TENON_UNBOUND(PhantomReferenceRefersTo)
TENON_UNBOUND(ReferenceClear)
TENON_UNBOUND(ReferenceRefersTo)
TENON_UNBOUND(RegisterContinuationMethods)
TENON_UNBOUND(RegisterLambdaProxyClassForArchiving)
TENON_UNBOUND(ReportFinalizationComplete)
TENON_UNBOUND(ScopedValueCache)
TENON_UNBOUND(SetArrayElement)
TENON_UNBOUND(SetBootLoaderUnnamedModule)
TENON_UNBOUND(SetCurrentThread)
TENON_UNBOUND(SetNativeThreadName)
TENON_UNBOUND(SetPrimitiveArrayElement)
TENON_UNBOUND(SetScopedValueCache)
TENON_UNBOUND(SetStackWalkContinuation)
TENON_UNBOUND(SetThreadPriority)
TENON_UNBOUND(SleepNanos)
TENON_UNBOUND(StartThread)
TENON_UNBOUND(TakeVirtualThreadListToUnblock)
TENON_UNBOUND(VirtualThreadDisableSuspend)
TENON_UNBOUND(VirtualThreadEnd)
TENON_UNBOUND(VirtualThreadMount)
TENON_UNBOUND(VirtualThreadPinnedEvent)
TENON_UNBOUND(VirtualThreadStart)
TENON_UNBOUND(VirtualThreadUnmount)
TENON_UNBOUND(WaitForReferencePendingList)

// For HotSpot's archives, which the JDK is never told are in use.
TENON_UNBOUND(DefineArchivedModules)
TENON_UNBOUND(DumpClassListToFile)
TENON_UNBOUND(DumpDynamicArchive)
TENON_UNBOUND(LogLambdaFormInvoker)

// The queries of libverify, which the VM does not load.
TENON_UNBOUND(FindClassFromClass)
TENON_UNBOUND(GetCPClassNameUTF)
TENON_UNBOUND(GetCPFieldClassNameUTF)
TENON_UNBOUND(GetCPFieldModifiers)
TENON_UNBOUND(GetCPFieldSignatureUTF)
TENON_UNBOUND(GetCPMethodClassNameUTF)
TENON_UNBOUND(GetCPMethodModifiers)
TENON_UNBOUND(GetCPMethodNameUTF)
TENON_UNBOUND(GetCPMethodSignatureUTF)
TENON_UNBOUND(GetClassCPEntriesCount)
TENON_UNBOUND(GetClassCPTypes)
TENON_UNBOUND(GetClassFieldsCount)
TENON_UNBOUND(GetClassMethodsCount)
TENON_UNBOUND(GetClassNameUTF)
TENON_UNBOUND(GetFieldIxModifiers)
TENON_UNBOUND(GetMethodIxArgsSize)
TENON_UNBOUND(GetMethodIxByteCode)
TENON_UNBOUND(GetMethodIxByteCodeLength)
TENON_UNBOUND(GetMethodIxExceptionIndexes)
TENON_UNBOUND(GetMethodIxExceptionTableEntry)
TENON_UNBOUND(GetMethodIxExceptionTableLength)
TENON_UNBOUND(GetMethodIxExceptionsCount)
TENON_UNBOUND(GetMethodIxLocalsCount)
TENON_UNBOUND(GetMethodIxMaxStack)
TENON_UNBOUND(GetMethodIxModifiers)
TENON_UNBOUND(GetMethodIxNameUTF)
TENON_UNBOUND(GetMethodIxSignatureUTF)
TENON_UNBOUND(IsConstructorIx)
TENON_UNBOUND(IsInterface)
TENON_UNBOUND(IsSameClassPackage)
TENON_UNBOUND(IsVMGeneratedMethodIx)
TENON_UNBOUND(ReleaseUTF)

// No library imports this one, but HotSpot exports it.
extern "C" JNIEXPORT intptr_t JVM_GetCPFieldNameUTF() {
  return Refuse(__func__);
}

}  // namespace tenon::vm::jni
