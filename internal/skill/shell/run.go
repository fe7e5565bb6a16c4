package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	// MaxOutput is how much of a command's output is kept.
	MaxOutput = 64 << 10
	// MaxFlood is how much a command may print before it is ended.
	MaxFlood = 16 << 20
	// lingering is how long a finished command's background children may keep its output open.
	lingering = 200 * time.Millisecond
	// tailSize is how much of the output a failure quotes.
	tailSize = 2 << 10
)

// Runner runs scripts with no input, and with stderr merged into their output.
type Runner struct {
	Dir     string
	Environ []string
	Timeout time.Duration
	// Bash is the program for bash scripts; empty means the one on the PATH.
	Bash string
}

// ExitError is a script that failed.
type ExitError struct {
	Code int
	// Output is the end of what it printed.
	Output string
}

func (e ExitError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", e.Code, e.Output), ": ")
}

// Run returns the script's output, less its final newlines. When it returns,
// the script's children are gone too.
func (r Runner) Run(ctx context.Context, script Script) (string, error) {
	argv, err := r.command(script)
	if err != nil {
		return "", err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("ended after %v; allow more with --timeout", r.Timeout))
	defer cancel()

	out := &output{flooded: func() { stop(fmt.Errorf("ended after printing more than %d MiB", MaxFlood>>20)) }}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = r.Dir, out, out, lingering
	// Python's caches would change the skill's folder, and so revoke its trust.
	cmd.Env = slices.Concat(r.Environ, []string{"NO_COLOR=1", "PYTHONDONTWRITEBYTECODE=1"}, script.Env)
	err = runWithChildren(cmd)
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		last := out.cutLastCommand()
		// Bash does not report what ran in a subshell, nor PowerShell anything.
		if written, grouped := lastCommand(script.Text); grouped || script.Kind == PowerShell {
			last = written
		}
		if exit.ExitCode() != 1 || !answersNo(last) {
			return "", ExitError{exit.ExitCode(), strings.ReplaceAll(trim(out.tail), bashPrelude, "")}
		}
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", err
	}
	return out.String(), nil
}

const (
	// bashPrelude reports, after the output, which command gave exit status 1.
	bashPrelude = `trap '[ $? = 1 ] && printf "\0last:%.200s" "$BASH_COMMAND"' EXIT; `
	lastMark    = "\x00last:"

	powerShellPrelude = `[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); `
	// PowerShell by itself would turn every failure into status 1.
	powerShellEpilogue = "\nif (!$?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 2 }"
)

func (r Runner) command(script Script) ([]string, error) {
	if script.Kind == Bash {
		program := r.Bash
		if program == "" {
			program = "bash"
		}
		_, err := exec.LookPath(program)
		return []string{program, "-c", bashPrelude + script.Text, "bash"}, err
	}
	program, err := exec.LookPath("pwsh")
	if err != nil && runtime.GOOS == "windows" {
		program, err = exec.LookPath("powershell")
	}
	return []string{program, "-NoProfile", "-NonInteractive", "-Command", powerShellPrelude + script.Text + powerShellEpilogue}, err
}

// output keeps the start and the end of what a command prints.
type output struct {
	head, tail []byte
	total      int
	flooded    func()
}

func (o *output) Write(p []byte) (int, error) {
	o.head = append(o.head, p[:min(len(p), MaxOutput-len(o.head))]...)
	o.tail = append(o.tail, p[max(0, len(p)-tailSize):]...)
	o.tail = o.tail[max(0, len(o.tail)-tailSize):]
	if o.total += len(p); o.total > MaxFlood {
		o.flooded()
	}
	return len(p), nil
}

// cutLastCommand removes and returns the report of bashPrelude.
func (o *output) cutLastCommand() string {
	i := bytes.LastIndex(o.tail, []byte(lastMark))
	if i < 0 {
		return ""
	}
	command := string(o.tail[i+len(lastMark):])
	o.total -= len(o.tail) - i
	o.head, o.tail = o.head[:min(len(o.head), o.total)], o.tail[:i]
	return command
}

func (o *output) String() string {
	if o.total > len(o.head) {
		return fmt.Sprintf("%s\n[output cut: %d of %d bytes shown]", trim(bytes.ToValidUTF8(o.head, nil)), len(o.head), o.total)
	}
	return trim(o.head)
}

func trim(output []byte) string { return string(bytes.TrimRight(output, "\r\n")) }
