// Package fake is fakeclaude, a stand-in for `claude -p` with stream-json input and output. It
// needs no account and no network, and a test in any language can drive it through files.
//
// Its folder is $FAKECLAUDE_DIR or else ~/.fakeclaude, which survives a wrapper that cleans the
// environment. It reads:
//
//	setup.json    a [Setup]: what kind of CLI to be
//	turns.jsonl   a [Turn] a line: what to do with each prompt
//
// With no turn left it answers "You said: PROMPT", or {} if it was given a schema. For each run it
// writes a folder below runs/, named so that they sort by time:
//
//	run.json      a [Run]: arguments, environment, working directory and pid
//	stdin.jsonl   every line that it has read
//	outcomes.jsonl  an [Outcome] for each tool use
//	alive         a file that is locked for as long as the process lives
//
// Like the real CLI it rejects unknown flags, answers control requests, calls the hooks that were
// registered and obeys them, can be parked with --await-claim, and stays alive until stdin closes.
// Its replies were recorded from the real CLI; see the recordings folder.
package fake
