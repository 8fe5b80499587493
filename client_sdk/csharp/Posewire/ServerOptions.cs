using System;
using System.Collections.Generic;

namespace Posewire
{
    public struct InterestTier
    {
        public double Range, Rate, ToleranceScale;
    }

    // As pw_server_room_options: in glTF's axes and metres. What is left null takes the library's default.
    public sealed unsafe class RoomOptions
    {
        public int? TickRate, MaxCharacters, MaxViewers, MaxViewerBudget, Threads;
        public Vec3? Gravity;
        public double? Ground, History;
        public IReadOnlyList<InterestTier> Tiers;
        public double? OwnerCommandsPerSecond, OwnerLivePosesPerSecond, OwnerBytesPerSecond;
        public double? OwnerMaxSpeed, OwnerMaxReach, OwnerMaxMoveSpeed, OwnerMaxFade, OwnerMaxAdditive;

        internal Native.pw_server_room_options* Write(Scratch scratch)
        {
            var c = (Native.pw_server_room_options*)scratch.Take(1, sizeof(Native.pw_server_room_options));
            Native.CheckServer(Native.pw_server_room_options_init(c, sizeof(Native.pw_server_room_options)));
            c->TickRate = TickRate ?? c->TickRate;
            c->MaxCharacters = MaxCharacters ?? c->MaxCharacters;
            c->MaxViewers = MaxViewers ?? c->MaxViewers;
            c->MaxViewerBudget = MaxViewerBudget ?? c->MaxViewerBudget;
            c->Threads = Threads ?? c->Threads;
            c->Gravity = Gravity ?? c->Gravity;
            c->HasGround = Command.Given(Ground, out c->Ground);
            c->History = History ?? c->History;
            c->OwnerCommandsPerSecond = OwnerCommandsPerSecond ?? c->OwnerCommandsPerSecond;
            c->OwnerLivePosesPerSecond = OwnerLivePosesPerSecond ?? c->OwnerLivePosesPerSecond;
            c->OwnerBytesPerSecond = OwnerBytesPerSecond ?? c->OwnerBytesPerSecond;
            c->OwnerMaxSpeed = OwnerMaxSpeed ?? c->OwnerMaxSpeed;
            c->OwnerMaxReach = OwnerMaxReach ?? c->OwnerMaxReach;
            c->OwnerMaxMoveSpeed = OwnerMaxMoveSpeed ?? c->OwnerMaxMoveSpeed;
            c->OwnerMaxFade = OwnerMaxFade ?? c->OwnerMaxFade;
            c->OwnerMaxAdditive = OwnerMaxAdditive ?? c->OwnerMaxAdditive;
            c->TierCount = Tiers?.Count ?? 0;
            c->Tiers = (Native.pw_interest_tier*)scratch.Take(c->TierCount, sizeof(Native.pw_interest_tier));
            for (int i = 0; i < c->TierCount; ++i)
            {
                c->Tiers[i].Range = Tiers[i].Range;
                c->Tiers[i].Rate = Tiers[i].Rate;
                c->Tiers[i].ToleranceScale = Tiers[i].ToleranceScale;
            }
            return c;
        }
    }

    // As pw_server_options. With neither Listen nor Send there are no viewers.
    public sealed class ServerOptions
    {
        public Axes Axes = Axes.Unity;
        public RoomOptions Room;
        public string Listen, RoomName, Address;
        public byte[] Key;
        // Carries a datagram to a peer. The segment is reused once it returns.
        public Action<ulong, ArraySegment<byte>> Send;
        // Sees a viewer's name and command, and returns null to allow it. If it throws, the command
        // is refused. It may call Apply, and whatever only reads.
        public Func<string, Command, Refusal> Veto;
        // Lends the game's threads to a tick. It runs all of the job, and returns when that is done.
        public Action<Job> ParallelFor;
    }

    // One loop of a tick. It is valid only inside ServerOptions.ParallelFor.
    public struct Job
    {
        readonly IntPtr job;
        public readonly int Count;
        internal Job(IntPtr job, int count) { this.job = job; Count = count; }

        // For any thread. `worker` is below RoomOptions.Threads, and differs between calls that run at once.
        public void Run(int begin, int end, int worker) =>
            Native.CheckServer(Native.pw_server_run_job(job, begin, end, worker));
    }

    public sealed class Refusal
    {
        public readonly string Reason;
        public readonly Status Status;
        public Refusal(string reason, Status status = Status.Forbidden) { Reason = reason; Status = status; }
    }
}
