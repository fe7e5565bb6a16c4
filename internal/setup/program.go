package setup

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"skillz/internal/hook"
	"skillz/internal/host"
	"skillz/internal/text"
	"skillz/internal/toolcall"
)

const (
	programName = "skillz"
	onWindows   = runtime.GOOS == "windows"
)

// chooseProgram decides how the host is to call this program. A project's
// configuration is shared, so it goes by the PATH if it can. A user's has the full
// path, because an editor started from the desktop may not have the shell's PATH.
func (j *job) chooseProgram() {
	found := j.lookPath(programName)
	switch {
	case found != "" && !j.user:
		j.program = programName
	case text.SameFile(found, j.Executable):
		j.program = filepath.ToSlash(found) // Unlike what it may link to, this outlasts an upgrade.
	default:
		j.program = filepath.ToSlash(j.Executable)
	}
	if found != "" && !j.user && !text.SameFile(found, j.Executable) && !j.remove {
		j.notef("the hooks will run %s, the skillz on the PATH", found)
	}
	if found == "" && !j.remove {
		j.notef("skillz is not on the PATH, so the configuration names %s; put it there for agents' own commands, and run setup again before sharing these files", j.program)
	}
}

// lookPath returns the file that a program's name or absolute path leads to, or "".
func (e Env) lookPath(program string) string {
	candidates := []string{program}
	if !filepath.IsAbs(program) {
		if onWindows && filepath.Ext(program) == "" {
			program += ".exe"
		}
		candidates = nil
		for _, dir := range filepath.SplitList(e.Getenv("PATH")) {
			candidates = append(candidates, filepath.Join(dir, program))
		}
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && info.Mode().IsRegular() && (onWindows || info.Mode()&0o111 != 0) {
			return path
		}
	}
	return ""
}

func (j *job) command(kind hook.Kind) host.Command {
	arguments := " hook " + string(kind) + " --host " + j.host.Name
	command := host.Command{POSIX: quotePOSIX(j.program) + arguments, PowerShell: j.program + arguments, Windows: onWindows}
	if !isPlain(j.program) {
		// PowerShell takes typographic quotes for quotes too.
		doubled := strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(j.program)
		command.PowerShell = "& '" + doubled + "'" + arguments
	}
	return command
}

func isPlain(word string) bool {
	return strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./:-") == ""
}

func quotePOSIX(word string) string {
	if isPlain(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func (e Env) isUs(program string) bool {
	return toolcall.IsSkillz(program) || program != "" && filepath.Base(program) == filepath.Base(e.Executable)
}
