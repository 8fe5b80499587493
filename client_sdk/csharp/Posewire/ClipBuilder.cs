using System;

namespace Posewire
{
    // Makes a clip in code, for a controller to send in a Load. It must be disposed.
    public sealed unsafe class ClipBuilder : IDisposable
    {
        readonly Scratch scratch = new Scratch();
        IntPtr clip;

        public ClipBuilder(Axes axes = Axes.Unity)
        {
            IntPtr created;
            Native.Check(Native.pw_clip_create(axes, &created));
            clip = created;
        }

        public void Dispose()
        {
            Native.pw_clip_destroy(clip);
            clip = IntPtr.Zero;
            scratch.Dispose();
        }

        public ClipBuilder Translation(string joint, double time, Vec3 value, Interpolation next = Interpolation.Linear) =>
            Done(Native.pw_clip_add_translation(clip, scratch.Text(joint), time, &value, next));

        public ClipBuilder Rotation(string joint, double time, Quat value, Interpolation next = Interpolation.Linear) =>
            Done(Native.pw_clip_add_rotation(clip, scratch.Text(joint), time, &value, next));

        public ClipBuilder Scale(string joint, double time, Vec3 value, Interpolation next = Interpolation.Linear) =>
            Done(Native.pw_clip_add_scale(clip, scratch.Text(joint), time, &value, next));

        public ClipBuilder Property(string target, string name, double time, float value,
                                    Interpolation next = Interpolation.Linear) =>
            Done(Native.pw_clip_add_property(clip, scratch.Text(target), scratch.Text(name), time, value, next));

        public ClipBuilder Marker(string name, double time, string value = null) =>
            Done(Native.pw_clip_add_marker(clip, scratch.Text(name), time, scratch.Text(value)));

        public ClipBuilder Duration(double seconds) => Done(Native.pw_clip_set_duration(clip, seconds));
        public ClipBuilder Looped(bool value = true) => Done(Native.pw_clip_set_looped(clip, Command.Flag(value)));
        public ClipBuilder Priority(Priority value) => Done(Native.pw_clip_set_priority(clip, value));

        public byte[] Build()
        {
            int size;
            Status measured = Native.pw_clip_build(clip, null, 0, &size);
            if (measured != Status.ShortBuffer) Native.Check(measured);
            var data = new byte[size];
            fixed (byte* bytes = data) Native.Check(Native.pw_clip_build(clip, bytes, data.Length, &size));
            return data;
        }

        ClipBuilder Done(Status status)
        {
            scratch.Reset();
            Native.Check(status);
            return this;
        }
    }
}
