package access

import (
	"context"
)

// effect is what a tool can do.
type effect int

const (
	// anything is assumed of a tool that is not in the table.
	anything effect = iota
	readsFiles
	readsElsewhere
	writesFiles
)

func (e effect) changesThings() bool { return e != readsFiles && e != readsElsewhere }

// tool is what the server knows of one of the CLI's tools.
type tool struct {
	effect effect
	// activity starts a line of progress.
	activity string
	// file is the argument that names a file. Without one, subject is the argument to show.
	file    string
	subject string
	// judge tells why a use is denied. Without it, a rule that gives Claude the tool admits every use.
	judge func(*Gate, context.Context, arguments) error
	// scopeExample is set if an --allow rule may have a scope, which must start with scopePrefix.
	scopeExample string
	scopePrefix  string
	// scopeHelp tells Claude how to read a scope.
	scopeHelp string
}

func shellTool(judge func(*Gate, context.Context, arguments) error) tool {
	const help = `":*" stands for any arguments. ` +
		`Give one plain command at a time, with no cd, chain, pipe, variable or redirection.`
	return tool{activity: "Running", subject: "command", judge: judge, scopeExample: "go test:*", scopeHelp: help}
}

// The tools that the server itself serves. Each asks the policy for every file that it shows.
const (
	GrepTool = "mcp__repo__grep"
	GlobTool = "mcp__repo__glob"
	GitTool  = "mcp__repo__git"
)

// OwnTools lists the tools that the server serves.
var OwnTools = []string{GrepTool, GlobTool, GitTool}

var tools = map[string]tool{
	"Read": {effect: readsFiles, activity: "Reading", file: "file_path", judge: (*Gate).judgeRead, scopeExample: ".env"},

	GrepTool: {effect: readsFiles, activity: "Searching for", subject: "pattern", judge: (*Gate).judgeGrep},
	GlobTool: {effect: readsFiles, activity: "Listing", subject: "pattern", judge: (*Gate).judgeGlob},
	GitTool:  {effect: readsFiles, activity: "Running git", subject: "action"},
	// Claude never gets the CLI's own searches. They stand here so that --allow refuses them.
	"Grep": {effect: readsFiles},
	"Glob": {effect: readsFiles},

	"Edit": {
		effect: writesFiles, activity: "Editing", file: "file_path", judge: (*Gate).judgeWrite, scopeExample: "docs/**",
	},
	"Write":        {effect: writesFiles, activity: "Writing", file: "file_path", judge: (*Gate).judgeWrite},
	"NotebookEdit": {effect: writesFiles, activity: "Editing", file: "notebook_path", judge: (*Gate).judgeWrite},

	"Bash":       shellTool((*Gate).judgeBash),
	"PowerShell": shellTool((*Gate).judgePowerShell),

	"Skill":     {effect: readsElsewhere, activity: "Using the skill", subject: "skill"},
	"WebSearch": {effect: readsElsewhere, activity: "Searching the web for", subject: "query"},
	"WebFetch": {
		effect: readsElsewhere, activity: "Fetching", subject: "url", judge: (*Gate).judgeFetch,
		scopeExample: "domain:example.com", scopePrefix: "domain:",
	},
}
