// Package harness runs the scenarios in testdata/script: whole MCP conversations with the server as
// a real process. docs/testing.md describes their language.
//
// One scenario can run on several tiers. On the fake, its `model` lines script fakeclaude. On the
// real CLI they script an [API] on loopback. The benchmarks, the soak and the demo use the same
// [Client] and API directly.
package harness
