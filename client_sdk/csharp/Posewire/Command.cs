// The build writes the commands themselves, Commands.cs and ControllerCommands.cs, from
// commands.proto, and installs them beside this file.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Posewire
{
    // A command may be kept, changed and sent again, which makes no garbage. A null field is left
    // out. Each one's Layout is its struct in posewire.h.
    public abstract unsafe class Command
    {
        internal Command() { }
        internal abstract void* Write(Scratch scratch);

        internal static byte Flag(bool value) => value ? (byte)1 : (byte)0;

        internal static byte Given<T>(T? value, out T field) where T : struct
        {
            field = value.GetValueOrDefault();
            return Flag(value.HasValue);
        }

        internal static byte Given(bool? value, out byte field)
        {
            field = Flag(value.GetValueOrDefault());
            return Flag(value.HasValue);
        }

        internal static Native.pw_batch* WriteBatch(Scratch scratch, IReadOnlyList<Command> commands, long? tick, string key)
        {
            var batch = (Native.pw_batch*)scratch.Take(1, sizeof(Native.pw_batch));
            Native.Check(Native.pw_batch_init(batch, sizeof(Native.pw_batch)));
            batch->Key = scratch.Text(key);
            batch->HasTick = Given(tick, out batch->Tick);
            batch->CommandCount = commands.Count;
            batch->Commands = (void**)scratch.Take(commands.Count, sizeof(void*));
            for (int i = 0; i < commands.Count; ++i) batch->Commands[i] = commands[i].Write(scratch);
            return batch;
        }

        internal static string[] ReadNames(Native.pw_names list, Strings strings)
        {
            var names = new string[list.Count];
            for (int i = 0; i < names.Length; ++i) names[i] = strings.Get(list.Names[i]);
            return names;
        }

        internal static byte[] ReadBytes(byte* first, int count)
        {
            var bytes = new byte[count];
            if (count > 0) Marshal.Copy((IntPtr)first, bytes, 0, count);
            return bytes;
        }
    }
}
