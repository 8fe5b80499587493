// The build writes the commands themselves, Commands.cs and ControllerCommands.cs, from
// commands.proto, and installs them beside this file.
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
    }
}
