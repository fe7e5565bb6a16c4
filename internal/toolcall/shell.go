package toolcall

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxScriptSize bounds the parser's recursion, too.
	maxScriptSize = 256 << 10
	// maxDirSize keeps a long run of cd from costing its square.
	maxDirSize = 4 << 10
)

// readScript finds the plan commands in a script, and the files that it writes to.
// The script starts in dir, or with "" in the agent's folder.
func readScript(script, dir string) (commands []PlanCommand, written []string) {
	if len(script) > maxScriptSize || !strings.Contains(script, "plan") && !strings.Contains(script, ".md") {
		return nil, nil
	}
	exported := ""
	write := func(paths ...string) {
		for _, path := range paths {
			// A host may report its folder as it is after the script, with a relative cd already made.
			if !filepath.IsAbs(dir) {
				written = append(written, path)
			}
			if dir != "" && len(dir) <= maxDirSize {
				written = append(written, within(dir, path))
			}
		}
	}
	parse(script, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.DeclClause:
			if node.Variant.Value == "export" {
				exported = cmp.Or(planID(node.Args), exported)
			}
		case *syntax.Redirect:
			if node.Op == syntax.RdrOut || node.Op == syntax.AppOut {
				write(literal(node.Word))
			}
		case *syntax.CallExpr:
			if command, ok := planCommand(node); ok {
				command.ID = cmp.Or(command.ID, exported)
				commands = append(commands, command)
			}
			switch words := literals(node.Args); {
			case len(words) < 2:
			case words[0] == "cd" && len(dir) <= maxDirSize:
				dir = within(dir, words[1])
			case words[0] == "tee", words[0] == "sed" && slices.ContainsFunc(words, isInPlaceFlag):
				write(slices.DeleteFunc(words, func(word string) bool { return path.Ext(word) != ".md" })...)
			}
		}
	})
	return commands, written
}

func isInPlaceFlag(word string) bool { return strings.HasPrefix(word, "-i") }

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Commands returns the words of each simple command in a script.
func Commands(script string) (commands [][]string) {
	parse(script, func(node syntax.Node) {
		if call, ok := node.(*syntax.CallExpr); ok {
			commands = append(commands, literals(call.Args))
		}
	})
	return commands
}

func parse(script string, visit func(syntax.Node)) {
	if len(script) > maxScriptSize {
		return
	}
	// PowerShell's simple commands read as a shell's, but for its call operator and its variables.
	script = strings.NewReplacer("; & ", "; ", "\n& ", "\n", "$env:PLAN_ID = ", "export PLAN_ID=", "$env:PLAN_ID=", "export PLAN_ID=").Replace(script)
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.TrimPrefix(script, "& ")), "")
	if err != nil {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		visit(node)
		return true
	})
}

// IsSkillz reports whether a command's first word is this program.
func IsSkillz(program string) bool {
	name := strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/")))
	return name == "skillz" || name == "skillz.exe" || name == "skillz.sh"
}

func planID(assigns []*syntax.Assign) (id string) {
	for _, assign := range assigns {
		if assign.Name != nil && assign.Name.Value == "PLAN_ID" && assign.Value != nil {
			id = literal(assign.Value)
		}
	}
	return id
}

func planCommand(call *syntax.CallExpr) (command PlanCommand, ok bool) {
	words := literals(call.Args)
	command.ID = planID(call.Assigns)
	if len(words) > 0 && slices.Contains([]string{"env", "timeout", "nice", "command", "sh", "bash"}, words[0]) {
		for ; len(words) > 0 && !IsSkillz(words[0]); words = words[1:] {
			if id, ok := strings.CutPrefix(words[0], "PLAN_ID="); ok {
				command.ID = id
			}
		}
	}
	if len(words) < 3 || !IsSkillz(words[0]) || words[1] != "plan" {
		return command, false
	}
	var arguments []string
	for i := 2; i < len(words); i++ {
		flag, value, attached := strings.Cut(words[i], "=")
		switch {
		case words[i] == "--":
			arguments, i = append(arguments, words[i+1:]...), len(words)
		case flag == "--help", flag == "-h":
			return command, false
		case slices.Contains([]string{"--plan", "--goal", "--phase", "--lang", "--template", "--tried"}, flag):
			if !attached && i+1 < len(words) {
				i++
				value = words[i]
			}
			if flag == "--plan" {
				command.ID = value
			}
		case !strings.HasPrefix(flag, "--"):
			arguments = append(arguments, words[i])
		}
	}
	if len(arguments) == 0 {
		return command, false
	}
	switch command.Verb = arguments[0]; {
	case command.Verb == "use" && len(arguments) > 1:
		command.ID = arguments[1]
	case command.Verb == "init" && len(arguments) > 1:
		command.Named, command.Name = true, arguments[1]
	}
	return command, true
}

func literals(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = literal(word)
	}
	return texts
}

// literal returns a word without its quotes, or "" if only running the script would tell it.
func literal(word *syntax.Word) string {
	text, _ := joinParts(word.Parts, false)
	return text
}

func joinParts(parts []syntax.WordPart, quoted bool) (string, bool) {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner, ok := joinParts(part.Parts, true)
			if !ok {
				return "", false
			}
			text.WriteString(inner)
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (!quoted || strings.IndexByte("\"$`\\", part.Value[i+1]) >= 0) {
					i++
				}
				text.WriteByte(part.Value[i])
			}
		default:
			return "", false
		}
	}
	return text.String(), true
}
