// Package shell runs a skill's commands in bash or PowerShell.
//
// A value never enters a script's text. It travels in an environment variable,
// and the script gets a reference that is quoted to suit its place. Where the
// shell would run even that as code, the script is refused.
package shell

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Kind is a shell's language.
type Kind string

// The shells.
const (
	Bash       Kind = "bash"
	PowerShell Kind = "powershell"
)

const (
	// MaxValue bounds one value; Linux allows an environment variable little more.
	MaxValue = 120 << 10
	// MaxCommand bounds one command in bytes.
	MaxCommand = 64 << 10
	// MaxPlaceholders bounds those of one command, each of which is judged against the whole.
	MaxPlaceholders = 1000
)

// Role says what a Part stands for.
type Role int

const (
	// Code is the author's text.
	Code Role = iota
	// Escaped is a placeholder behind a backslash, which must reach the program as text.
	Escaped
	// Variable is a value that skillz supplies, such as the skill's folder.
	Variable
	// Argument is a value from the caller.
	Argument
	// Numbered is an Argument written $N, which awk and shell functions use too.
	Numbered
)

// Part is a piece of a command.
type Part struct {
	Role Role
	// Text is the piece as written.
	Text  string
	Value string
	// Absent marks an argument that was not given. It is empty, and unquoted it is no word at all.
	Absent bool
}

// Script is a command that is ready to run.
type Script struct {
	Kind Kind
	Text string
	Env  []string
	// Filled lists the parts whose values it uses.
	Filled []int
}

// Bind turns a command into a script.
func Bind(kind Kind, parts []Part) (Script, error) {
	size, placeholders := 0, 0
	for _, part := range parts {
		if size += len(part.Text); part.Role != Code {
			placeholders++
		}
	}
	if size > MaxCommand || placeholders > MaxPlaceholders {
		return Script{}, fmt.Errorf("it has more than %d KiB or %d placeholders; move it into a script", MaxCommand>>10, MaxPlaceholders)
	}
	b := binder{Script: Script{Kind: kind}, parts: parts}
	var err error
	if kind == PowerShell {
		b.bindPowerShell()
	} else {
		err = b.bindBash()
	}
	return b.Script, errors.Join(err, b.err)
}

type binder struct {
	Script
	parts []Part
	err   error
}

const variablePrefix = "SKILLZ_VALUE_"

func variable(part int) string { return variablePrefix + strconv.Itoa(part) }

// use passes a part's value to the script, and returns the variable's name.
func (b *binder) use(part int) string {
	switch p := b.parts[part]; {
	case len(p.Value) > MaxValue:
		b.err = fmt.Errorf("%s is longer than %d KiB, too long for a command", p.Text, MaxValue>>10)
	case strings.Contains(p.Value, "\x00"):
		b.err = fmt.Errorf("%s holds a NUL character, which no command can take", p.Text)
	}
	b.Env = append(b.Env, variable(part)+"="+b.parts[part].Value)
	b.Filled = append(b.Filled, part)
	return variable(part)
}

// refuse fails the script if the part is an argument with something in it.
func (b *binder) refuse(part int, why string) {
	if p := b.parts[part]; p.Role >= Argument && p.Value != "" {
		b.err = fmt.Errorf("%s stands where %s", p.Text, why)
	}
}

const asCode = "the shell would run it as code; pass it to a program as an argument instead"
