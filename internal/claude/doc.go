// Package claude finds, starts, feeds, reads and stops the Claude Code CLI. No other package of
// the server knows the CLI's flags and events.
//
// A [Runner] starts one [Session] for each call. The session's process is either new or a spare
// that was started after an earlier call and has seen no prompt. Both kinds get the same
// handshake of control requests, and no prompt is written until every request has been accepted
// and the CLI's version is known to be recent enough.
//
// [Session.Ask] then writes a message and reads events up to the result. On the way it judges
// each tool use (gate.go), rebuilds the answer (answer.go), keeps a record for the notes
// (report.go) and names a failure (failure.go).
//
// What this package assumes of the CLI is shown by the scenarios that run under
// `make test-contract`.
package claude
