// The C libraries. The build writes their functions, structs and enums from the headers, as
// NativeCalls.cs. Every type there is blittable, so no call marshals or makes garbage.
using System;
using System.Runtime.ExceptionServices;

namespace Posewire
{
    // IL2CPP knows this attribute by its name alone, so the binding need not reference UnityEngine.
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }

    static unsafe partial class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        public const string Library = "__Internal";
#else
        public const string Library = "posewire";
#endif
        // It is loaded only by a program that makes a Server.
        public const string ServerLibrary = "posewire_server_c";

        public static void Check(Status status)
        {
            if (status != Status.Ok) throw new PosewireException(status, Strings.Decode(pw_last_error()));
        }

        public static void CheckServer(Status status)
        {
            if (status != Status.Ok) throw new PosewireException(status, Strings.Decode(pw_server_last_error()));
        }
    }

    // An exception may not unwind through a library, so a callback's waits here for the call to end.
    struct CallbackException
    {
        ExceptionDispatchInfo first;

        public void Keep(Exception exception) => first = first ?? ExceptionDispatchInfo.Capture(exception);

        public void Throw()
        {
            ExceptionDispatchInfo kept = first;
            first = null;
            kept?.Throw();
        }
    }

    public static unsafe class Library
    {
        // Of the C library, such as "0.1.0".
        public static string Version => Strings.Decode(Native.pw_version());
    }
}
