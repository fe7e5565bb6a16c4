package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"skillz/internal/skill/frontmatter"
)

// Severity says whether a problem fails validation.
type Severity string

// The severities.
const (
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Problem is something wrong with a skill, and where.
type Problem struct {
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

func (p Problem) Error() string {
	if p.Severity == Warning {
		return fmt.Sprintf("%s:%d: warning: %s", p.Path, p.Line, p.Message)
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message)
}

// problemAt describes an error that makes path unusable.
func problemAt(path string, err error) Problem {
	if p, ok := errors.AsType[Problem](err); ok {
		return p
	}
	if p, ok := errors.AsType[frontmatter.Problem](err); ok {
		return Problem{path, p.Line, Error, p.Message}
	}
	if p, ok := errors.AsType[*fs.PathError](err); ok {
		err = p.Err
	}
	return Problem{path, 1, Error, strings.TrimPrefix(err.Error(), path+" is ")}
}
