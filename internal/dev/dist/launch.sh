#!/bin/sh
# Claude Desktop starts servers with a bare PATH, on which a Homebrew claude is not found.
export PATH="$PATH:/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin"

# A manifest can choose a program by system, but not by processor.
case $(uname -s) in Darwin) system=darwin ;; *) system=linux ;; esac
case $(uname -m) in arm64 | aarch64) processor=arm64 ;; *) processor=amd64 ;; esac
server="$(dirname "$0")/$system-$processor/claudecode-mcp"

# Not every unpacker keeps a file's mode.
[ -x "$server" ] || chmod +x "$server"
exec "$server" "$@"
