// Package fault holds the few kinds of error that every front end tells apart.
// An error of no kind is a failure, so a failure never looks like "no match".
package fault

import (
	"errors"
	"fmt"
)

// Kind says how a caller should react. Its value is the process's exit code.
type Kind int

const (
	// Miss is an honest no: not found, no match, or a check that did not pass.
	Miss Kind = 1
	// Usage is a mistake in the arguments.
	Usage Kind = 2
	// Failure is anything else.
	Failure Kind = 3
)

// ErrSilentMiss is a Miss whose command has already said all there is to say.
var ErrSilentMiss error = &kindError{Miss, errors.New("no match")}

type kindError struct {
	kind Kind
	err  error
}

func (e *kindError) Error() string { return e.err.Error() }
func (e *kindError) Unwrap() error { return e.err }

// Missf formats an error of kind Miss, as fmt.Errorf does.
func Missf(format string, args ...any) error {
	return &kindError{Miss, fmt.Errorf(format, args...)}
}

// Usagef formats an error of kind Usage, as fmt.Errorf does.
func Usagef(format string, args ...any) error {
	return &kindError{Usage, fmt.Errorf(format, args...)}
}

// Hintf adds the remedy to err, which keeps its kind.
func Hintf(err error, format string, args ...any) error {
	return fmt.Errorf("%w; %s", err, fmt.Sprintf(format, args...))
}

// KindOf returns the kind of a non-nil error.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*kindError](err); ok {
		return e.kind
	}
	return Failure
}

// Finding is something that a check noticed.
type Finding struct {
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
	// Fault tells what is broken from what is only worth knowing.
	Fault bool `json:"fault"`
}
