package skill

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"skillz/internal/fault"
	"skillz/internal/skill/frontmatter"
	"skillz/internal/skill/shell"
)

// The limits of the Agent Skills standard, in code points, and its advice on length.
const (
	maxNameLength          = 64
	maxDescriptionLength   = 1024
	maxCompatibilityLength = 500
	advisedLines           = 500
)

// Validate checks the skills at the given paths: a SKILL.md, its folder, a
// folder of skills, or a skill's name. With none, it checks the whole library.
// Strict holds them to the Agent Skills standard. It returns how many it checked.
func (l *Library) Validate(paths []string, strict bool) (int, []Problem, error) {
	var w walker
	if len(paths) == 0 && IsFolder(l.dir) {
		paths = []string{"."}
	} else if len(paths) == 0 {
		w = *l.walkAll(false)
	}
	for _, path := range paths {
		skills, problems, err := l.skillsAt(path)
		if err != nil {
			return 0, nil, err
		}
		w.skills, w.problems = append(w.skills, skills...), append(w.problems, problems...)
	}
	problems := inParallel(w.skills, func(s *Skill) []Problem {
		if err := s.load(true); err != nil {
			return []Problem{problemAt(s.Path, err)}
		}
		return s.check(strict)
	})
	return len(w.skills), slices.Concat(append(problems, w.problems)...), nil
}

func (l *Library) skillsAt(path string) (skills []*Skill, problems []Problem, err error) {
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		if s, err := l.locate(path); err == nil {
			return []*Skill{s}, nil, nil
		}
		return nil, nil, fault.Missf("%s: no such file, folder or skill", path)
	case err != nil:
		return nil, nil, err
	case !info.IsDir():
		skills = []*Skill{{Path: path}}
	default:
		skills, problems = Below(filepath.Clean(path))
	}
	if len(skills) == 0 {
		return nil, nil, fault.Missf("%s holds no %s", path, FileName)
	}
	for _, s := range skills {
		dir := s.Dir()
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(l.dir, dir)
		}
		s.Name = filepath.Base(dir)
	}
	return skills, problems, nil
}

// check adds to a loaded skill's problems those that only an author needs to hear of.
func (s *Skill) check(strict bool) []Problem {
	severity := Warning
	if strict {
		severity = Error
		for i := range s.Problems {
			s.Problems[i].Severity = Error
		}
		s.checkStandard()
	}
	if field, ok := s.field("description"); (!ok || field.Text() == "") && (len(s.Fields) > 0 || len(s.Problems) == 0) {
		s.note(max(field.Line, 1), severity, "description is missing; a model chooses a skill by it")
	} else if n := utf8.RuneCountInString(field.Text()); n > maxDescriptionLength {
		s.note(field.Line, severity, "description has %d characters; the limit is %d", n, maxDescriptionLength)
	} else if ok && field.IsCut() {
		s.note(field.Line, Warning, "description ends at the #, where YAML takes the rest for a comment; put it in quotes")
	}
	if field, ok := s.field("agent"); ok && s.Context != "fork" {
		s.note(field.Line, Warning, "agent is ignored without context: fork")
	}
	if lines := s.BodyLine + strings.Count(s.Body, "\n"); strict && lines > advisedLines {
		s.note(advisedLines+1, Warning, "the file has %d lines; move detail beyond %d into files beside it", lines, advisedLines)
	}
	declared := s.ArgumentHint != "" || len(s.Arguments) > 0
	for _, doubt := range s.Template().Doubts(cmp.Or(shell.Kind(s.Shell), shell.Bash), declared) {
		s.note(doubt.Line, Warning, "%s", doubt.Message)
	}
	slices.SortStableFunc(s.Problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return s.Problems
}

func (s *Skill) checkStandard() {
	folder := s.Name[strings.LastIndexByte(s.Name, ':')+1:]
	if field, ok := s.field("name"); !ok {
		s.note(1, Error, "name is missing")
	} else if err := CheckName(s.Label); err != nil {
		s.note(field.Line, Error, "%v", err)
	} else if norm.NFKC.String(s.Label) != norm.NFKC.String(folder) {
		s.note(field.Line, Error, "name %q must equal its folder, %q", s.Label, folder)
	}
	for _, field := range s.Fields {
		if message := breach(field); message != "" {
			s.note(field.Line, Error, "%s %s", field.Key, message)
		}
	}
}

// breach says how a field departs from the standard, if it does.
func breach(field frontmatter.Field) string {
	switch field.Key {
	case "name", "description", "license", "compatibility":
		if !field.IsText() {
			return "must be a string; put it in quotes"
		}
		if n := utf8.RuneCountInString(field.Text()); field.Key == "compatibility" && n > maxCompatibilityLength {
			return fmt.Sprintf("has %d characters; the limit is %d", n, maxCompatibilityLength)
		}
	case "metadata":
		if !field.IsMap() {
			return "must be a map"
		}
	case "allowed-tools":
	default:
		return "is not a field of the Agent Skills standard"
	}
	return ""
}

// CheckName returns how a name departs from the Agent Skills standard, or nil.
func CheckName(name string) error {
	normal := norm.NFKC.String(name)
	var rule string
	switch n := utf8.RuneCountInString(normal); {
	case n == 0 || n > maxNameLength:
		rule = fmt.Sprintf("must have 1 to %d characters", maxNameLength)
	case normal != strings.ToLower(normal):
		rule = "must be lowercase"
	case strings.ContainsFunc(normal, func(r rune) bool { return r != '-' && !unicode.In(r, unicode.L, unicode.N, unicode.M) }):
		rule = "may only contain letters, digits and hyphens"
	case strings.Contains("-"+normal+"-", "--"):
		rule = "must not start or end with a hyphen, or have two in a row"
	default:
		return nil
	}
	return fault.Usagef("name %q %s", name, rule)
}
