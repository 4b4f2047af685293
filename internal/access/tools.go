package access

import (
	"context"
	"maps"
	"slices"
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
	// searches is set if its output must be screened.
	searches bool
	// scopeExample is set if an --allow rule may have a scope, which must start with scopePrefix.
	scopeExample string
	scopePrefix  string
	// scopeHelp tells Claude how to read a scope.
	scopeHelp string
}

const commandHelp = `":*" stands for any arguments. Give one plain command at a time, with no cd, chain, pipe, variable or redirection.`

// HistoryTool is the server's own. It asks the policy for each file that it shows.
const HistoryTool = "mcp__repo__git"

var tools = map[string]tool{
	"Read": {effect: readsFiles, activity: "Reading", file: "file_path", judge: (*Gate).judgeRead, scopeExample: ".env"},
	"Grep": {effect: readsFiles, activity: "Searching for", subject: "pattern", judge: (*Gate).judgeGrep, searches: true},
	"Glob": {effect: readsFiles, activity: "Listing", subject: "pattern", judge: (*Gate).judgeGlob, searches: true},

	HistoryTool: {effect: readsFiles, activity: "Running git", subject: "action"},

	"Edit":         {effect: writesFiles, activity: "Editing", file: "file_path", judge: (*Gate).judgeWrite, scopeExample: "docs/**"},
	"Write":        {effect: writesFiles, activity: "Writing", file: "file_path", judge: (*Gate).judgeWrite},
	"NotebookEdit": {effect: writesFiles, activity: "Editing", file: "notebook_path", judge: (*Gate).judgeWrite},

	"Bash":       {activity: "Running", subject: "command", judge: (*Gate).judgeBash, scopeExample: "go test:*", scopeHelp: commandHelp},
	"PowerShell": {activity: "Running", subject: "command", judge: (*Gate).judgePowerShell, scopeExample: "go test:*", scopeHelp: commandHelp},

	"Skill":     {effect: readsElsewhere, activity: "Using the skill", subject: "skill"},
	"WebSearch": {effect: readsElsewhere, activity: "Searching the web for", subject: "query"},
	"WebFetch": {
		effect: readsElsewhere, activity: "Fetching", subject: "url", judge: (*Gate).judgeFetch,
		scopeExample: "domain:example.com", scopePrefix: "domain:",
	},
}

// WatchedTools are those whose output the gate must see.
func WatchedTools() []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		if tools[name].searches {
			names = append(names, name)
		}
	}
	return names
}
