// Package toolcall says what an agent's use of a tool means for planning,
// whatever its host calls the tool. It reads commands, and never runs them.
package toolcall

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

// Kind is what a tool does.
type Kind int

// The kinds of tool.
const (
	Other Kind = iota
	Edit
	LookUp
	Shell
)

// Call is one use of a tool.
type Call struct {
	Name string
	Kind Kind
	// Paths are the files that it edited, wrote to from a shell, or read.
	Paths   []string
	Command string
	// Plans are the uses of 'skillz plan' in it, on the command line or through MCP.
	Plans []PlanCommand
}

// PlanCommand is one use of 'skillz plan'.
type PlanCommand struct {
	Verb string
	ID   string // The plan that it names, if any.
	// Named says that an init was given a name. Name is empty if only the shell knows it.
	Named bool
	Name  string
}

// Writes reports whether the command changes a plan's files.
func (c PlanCommand) Writes() bool {
	return slices.Contains([]string{"init", "phase", "next", "finding", "progress", "error"}, c.Verb)
}

// input holds the arguments of interest under each name that some host gives them.
type input struct {
	FilePath     string          `json:"file_path"`
	FilePathJS   string          `json:"filePath"`
	Path         string          `json:"path"`
	AbsolutePath string          `json:"absolute_path"`
	Command      json.RawMessage `json:"command"`
	Cmd          string          `json:"cmd"`
	Workdir      string          `json:"workdir"`
	Patch        string          `json:"patchText"`
	Input        string          `json:"input"`
	Plan         string          `json:"plan"`
	Action       string          `json:"action"`
	Name         string          `json:"name"`
}

// Parse reads a call from the tool's name and its arguments, which may be an
// object, that object as a string, or a bare patch.
func Parse(name string, arguments json.RawMessage) Call {
	var in input
	var wrapped string
	if len(arguments) > 0 && arguments[0] == '"' && json.Unmarshal(arguments, &wrapped) == nil {
		arguments, in.Input = json.RawMessage(wrapped), wrapped
	}
	_ = json.Unmarshal(arguments, &in) // What is missing or of another type stays empty.
	call := Call{Name: name, Kind: kindOf(name)}
	if path := cmp.Or(in.FilePath, in.FilePathJS, in.AbsolutePath, in.Path); path != "" {
		call.Paths = []string{path}
	}
	switch {
	case call.Kind == Edit && string(in.Command) == `"view"`: // Copilot's editor also reads.
		call.Kind = LookUp
	case call.Kind == Edit:
		call.Paths = append(call.Paths, patchedFiles(cmp.Or(in.Patch, in.script(), in.Input))...)
	case call.Kind == Shell:
		call.Command = in.script()
		call.Plans, call.Paths = readScript(call.Command, in.Workdir)
	case strings.HasSuffix(name, "start_plan"): // Each host puts its own prefix before an MCP tool's name.
		call.Plans = []PlanCommand{{Verb: "init", Named: in.Name != "", Name: in.Name}}
	case strings.HasSuffix(name, "update_plan") && in.Action != "":
		call.Plans = []PlanCommand{{Verb: in.Action, ID: in.Plan}}
	}
	return call
}

func kindOf(name string) Kind {
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "write", "edit", "multiedit", "notebookedit", "applypatch", "patch", "create", "writefile", "replace", "strreplace", "strreplaceeditor":
		return Edit
	case "read", "view", "readfile", "readmanyfiles", "grep", "rg", "glob", "grepsearch", "searchfilecontent", "webfetch", "websearch", "googlewebsearch":
		return LookUp
	case "bash", "powershell", "shell", "shellcommand", "execcommand", "runshellcommand":
		return Shell
	}
	return Other
}

// script returns the command, which Codex may give as ["bash", "-lc", SCRIPT].
func (in input) script() string {
	script := in.Cmd
	var words []string
	if json.Unmarshal(in.Command, &script) == nil || json.Unmarshal(in.Command, &words) != nil {
		return script
	}
	if n := len(words); n >= 3 && slices.Contains([]string{"-c", "-lc", "-command", "/c"}, strings.ToLower(words[n-2])) {
		return words[n-1]
	}
	return strings.Join(words, " ")
}

func patchedFiles(patch string) []string {
	var paths []string
	for line := range strings.Lines(patch) {
		if action, path, ok := strings.Cut(line, " File: "); ok && (action == "*** Update" || action == "*** Add") {
			paths = append(paths, filepath.FromSlash(strings.TrimSpace(path)))
		}
	}
	return paths
}
