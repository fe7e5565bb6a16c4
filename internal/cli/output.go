package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"skillz/internal/fault"
	"skillz/internal/text"
)

// report prints err, and returns its exit code.
func (a *app) report(err error) int {
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return 0
	}
	if !errors.Is(err, fault.ErrSilentMiss) {
		a.warnf("%v", err)
	}
	return int(fault.KindOf(err))
}

// warnf prints a message for the user on stderr.
func (a *app) warnf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if isTerminal(a.Stderr) {
		message = escapeControls(message)
	}
	fmt.Fprintln(a.Stderr, "skillz:", message)
}

const jsonUsage = "print JSON (a list is one object a line)"

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, jsonUsage) }

// printer is buffered stdout. It keeps the first write error for Flush to return.
type printer struct {
	*bufio.Writer
	terminal, colour bool
}

func (a *app) printer() *printer { return a.printerOn(a.Stdout, isTerminal(a.Stdout)) }

func (a *app) printerOn(stream io.Writer, terminal bool) *printer {
	return &printer{
		Writer:   bufio.NewWriterSize(stream, 64<<10),
		terminal: terminal,
		colour:   terminal && a.Getenv("NO_COLOR") == "" && a.Getenv("TERM") != "dumb",
	}
}

// linef prints one line, in which text from files cannot drive the terminal.
func (p *printer) linef(format string, args ...any) {
	fmt.Fprintln(p, p.safe(fmt.Sprintf(format, args...)))
}

func (p *printer) safe(s string) string {
	if p.terminal {
		return escapeControls(s)
	}
	return s
}

// printJSON prints each value as one line of JSON.
func printJSON[T any](a *app, values ...T) error {
	out := a.printer()
	encoder := text.NewJSONEncoder(out)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return out.Flush()
}

func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// escapeControls spells out control characters other than tab and newline.
func escapeControls(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) && r != '\t' && r != '\n' {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// safeLine is safe for text that must stay on one line, such as a path.
func (p *printer) safeLine(s string) string {
	if p.terminal {
		return strings.ReplaceAll(escapeControls(s), "\n", `\n`)
	}
	return s
}

// paint gives text an ANSI style where colour is wanted.
func (p *printer) paint(style, text string) string {
	if !p.colour || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}
