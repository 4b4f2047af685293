package wire

// TestedVersion is the newest CLI that has passed the contract tests.
const TestedVersion = "2.1.358"

// UseTested is the cure for a CLI that has dropped something which the server needs.
const UseTested = "The newest Claude Code that this server was tested with is " + TestedVersion + ". " +
	"To use that one, run `npm install --prefix ~/claude-tested @anthropic-ai/claude-code@" + TestedVersion + "`, " +
	"and give the server --claude=~/claude-tested/node_modules/.bin/claude"
