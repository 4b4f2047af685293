// Package claude holds one call's conversation with the Claude Code CLI.
//
// A [Session] runs in a new process, or in a spare that has seen no prompt. Both kinds get the same
// handshake, and no prompt is written until the CLI has accepted all of it. [Session.Ask] then
// writes a message, rebuilds the answer from the events, and names a failure. What Claude may do is
// for the caller's [Supervisor] to say.
//
// What this package assumes of the CLI is shown by the scenarios of `make test-contract`.
package claude
