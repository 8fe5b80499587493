// Moves text and lists across the boundary without making garbage.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Posewire
{
    // Native memory for the arguments and results of one call.
    sealed unsafe class Scratch : IDisposable
    {
        readonly List<IntPtr> outgrown = new List<IntPtr>();
        IntPtr block;
        int size, used;

        public Scratch Reset()
        {
            foreach (IntPtr old in outgrown) Marshal.FreeHGlobal(old);
            outgrown.Clear();
            used = 0;
            return this;
        }

        public void* Take(int count, int elementSize)
        {
            int bytes = checked(count * elementSize + 7) & ~7;
            if (bytes > size - used)
            {
                int larger = Math.Max(bytes, Math.Max(4096, size < (1 << 20) ? 2 * size : 0));
                IntPtr next = Marshal.AllocHGlobal(larger);
                outgrown.Add(block);
                block = next;
                size = larger;
                used = 0;
            }
            used += bytes;
            return (byte*)block + used - bytes;
        }

        public byte* Text(string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("a name has a zero character in it");
            int most = Encoding.UTF8.GetMaxByteCount(text.Length);
            var bytes = (byte*)Take(most + 1, 1);
            fixed (char* characters = text) bytes[Encoding.UTF8.GetBytes(characters, text.Length, bytes, most)] = 0;
            return bytes;
        }

        public Native.pw_names Names(IReadOnlyList<string> names)
        {
            int count = names?.Count ?? 0;
            var items = (byte**)Take(count, sizeof(byte*));
            for (int i = 0; i < count; ++i) items[i] = Text(names[i]);
            return new Native.pw_names { Names = items, Count = count };
        }

        public byte* Bytes(byte[] bytes, out int count)
        {
            count = bytes?.Length ?? 0;
            var copy = (byte*)Take(count, 1);
            if (count > 0) Marshal.Copy(bytes, 0, (IntPtr)copy, count);
            return copy;
        }

        // Callers pass lambdas, which the compiler makes once; a method group would be made each time.
        public delegate Status Source(IntPtr owner, Character character, void* buffer, int capacity, int* count);

        // Calls a function that fills an array, with as much room as it needs.
        public Status Fill(IntPtr owner, Character character, Source source, int elementSize, out void* items, out int count)
        {
            int needed = 128;
            Status status;
            do
            {
                items = Reset().Take(needed, elementSize);
                status = source(owner, character, items, needed, &needed);
            } while (status == Status.ShortBuffer);
            count = needed;
            return status;
        }

        public void Dispose()
        {
            Reset();
            Marshal.FreeHGlobal(block);
            block = IntPtr.Zero;
            size = 0;
        }
    }

    // Gives the same string object each time that it meets the same text.
    sealed unsafe class Strings
    {
        const int Most = 1 << 16;  // A server cannot make it grow for ever.
        readonly Dictionary<int, List<Entry>> known = new Dictionary<int, List<Entry>>();
        int total;

        struct Entry
        {
            public byte[] Bytes;
            public string Text;
        }

        public static string Decode(byte* text)
        {
            int length = 0;
            while (text[length] != 0) ++length;
            return Encoding.UTF8.GetString(text, length);
        }

        public string Get(byte* text)
        {
            int length = 0, hash = 0;
            for (; text[length] != 0; ++length) hash = unchecked((hash ^ text[length]) * 16777619);
            if (total == Most)
            {
                known.Clear();
                total = 0;
            }
            List<Entry> entries;
            if (!known.TryGetValue(hash, out entries)) known[hash] = entries = new List<Entry>(1);
            foreach (Entry entry in entries)
            {
                if (Same(entry.Bytes, text, length)) return entry.Text;
            }
            var added = new Entry { Bytes = new byte[length], Text = Decode(text) };
            Marshal.Copy((IntPtr)text, added.Bytes, 0, length);
            entries.Add(added);
            ++total;
            return added.Text;
        }

        static bool Same(byte[] bytes, byte* text, int length)
        {
            if (bytes.Length != length) return false;
            for (int i = 0; i < length; ++i)
            {
                if (bytes[i] != text[i]) return false;
            }
            return true;
        }
    }
}
