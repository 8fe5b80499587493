// Keys and connect tokens, for a game's backend. Both are secrets, and a key must never reach a player.
using System;
using System.Collections.Generic;

namespace Posewire
{
    // As pw_token_request. What is left null takes the library's default.
    public sealed class TokenRequest
    {
        public string Server, Room, Name;
        public Role Role;
        public int? Lifetime, Timeout;
        public IReadOnlyList<string> OtherAddresses;
        public DateTimeOffset? IssuedAt;
    }

    public static unsafe class Tokens
    {
        public static byte[] GenerateKey()
        {
            var key = new byte[Native.KeyBytes];
            fixed (byte* bytes = key) Native.Check(Native.pw_key_generate(bytes));
            return key;
        }

        public static byte[] ReadKeyFile(string path)
        {
            var key = new byte[Native.KeyBytes];
            using (var scratch = new Scratch())
            {
                fixed (byte* bytes = key) Native.Check(Native.pw_key_read_file(scratch.Text(path), bytes));
            }
            return key;
        }

        // The token opens one connection, once.
        public static byte[] Issue(byte[] key, TokenRequest request)
        {
            RequireKey(key);
            var token = new byte[Native.TokenBytes];
            using (var scratch = new Scratch())
            {
                Native.pw_token_request native;
                Native.Check(Native.pw_token_request_init(&native, sizeof(Native.pw_token_request)));
                native.Server = scratch.Text(request.Server);
                native.Room = scratch.Text(request.Room);
                native.Name = scratch.Text(request.Name);
                native.Role = request.Role;
                native.Lifetime = request.Lifetime ?? native.Lifetime;
                native.Timeout = request.Timeout ?? native.Timeout;
                native.OtherAddresses = scratch.Names(request.OtherAddresses);
                native.HasIssuedAt = Command.Given(request.IssuedAt?.ToUnixTimeMilliseconds(), out native.IssuedAt);
                fixed (byte* secret = key, bytes = token) Native.Check(Native.pw_token_issue(secret, &native, bytes));
            }
            return token;
        }

        // Base64, as `posewire token` and the admin API give.
        public static string ToText(byte[] token)
        {
            RequireToken(token);
            int size = 2 * Native.TokenBytes;
            byte* text = stackalloc byte[size];
            fixed (byte* bytes = token) Native.Check(Native.pw_token_to_text(bytes, text, size, &size));
            return Strings.Decode(text);
        }

        public static byte[] FromText(string text)
        {
            var token = new byte[Native.TokenBytes];
            using (var scratch = new Scratch())
            {
                int size;
                fixed (byte* bytes = token) Native.Check(Native.pw_token_from_text(scratch.Text(text), bytes, token.Length, &size));
            }
            return token;
        }

        internal static void RequireKey(byte[] key)
        {
            if (key?.Length != Native.KeyBytes) throw new ArgumentException("a key has 32 bytes");
        }

        internal static void RequireToken(byte[] token)
        {
            if (token?.Length != Native.TokenBytes) throw new ArgumentException("a token has 2,048 bytes");
        }
    }
}
