package skill

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"skillz/internal/skill/frontmatter"
	"skillz/internal/text"
)

const (
	// MaxFileSize bounds a SKILL.md.
	MaxFileSize = 1 << 20
	// headSize is the first read of a listing; it holds nearly every frontmatter.
	headSize = 2 << 10
)

// Scope is the level at which a skill was found.
type Scope string

// The scopes, in order of precedence.
const (
	Project Scope = "project"
	User    Scope = "user"
	Plugin  Scope = "plugin"
)

// Skill is one SKILL.md and where it was found.
type Skill struct {
	// Name is the folder's name, after "plugin:" in a plugin.
	Name string
	// Path is the SKILL.md.
	Path  string
	Scope Scope
	// Shadows lists the paths of the skills that this one hides; ShadowedBy is the reverse.
	Shadows    []string
	ShadowedBy string
	// Problems are the mistakes that loading read around.
	Problems []Problem

	Meta

	// Body is the prompt as written, from line BodyLine. A listing leaves it out.
	Body     string
	BodyLine int

	plugin *plugin
	head   []byte // The start of the file, when the walk read it.
	raw    []byte // The whole file, when it was read.
}

// Dir returns the skill's folder.
func (s *Skill) Dir() string { return filepath.Dir(s.Path) }

// Load reads the skill in dir, wherever that is.
func Load(dir string) (*Skill, error) {
	s := &Skill{Name: filepath.Base(dir), Path: cmp.Or(skillFile(dir).path, filepath.Join(dir, FileName))}
	return s, s.load(true)
}

// IsFolder reports whether dir holds a SKILL.md.
func IsFolder(dir string) bool { return skillFile(dir).path != "" }

// load reads the skill's file: all of it, or only as much as describes it.
// Its errors are of type Problem.
func (s *Skill) load(whole bool) error {
	if err := s.read(whole); err != nil {
		return problemAt(s.Path, err)
	}
	return nil
}

func (s *Skill) read(whole bool) error {
	// Without fields, what looked like the header's end may be the start of a misplaced one.
	if end := headerEnd(s.head); !whole && end > 0 && s.parse(s.head[:end]) == nil && len(s.Fields) > 0 && s.Description != "" {
		return nil
	}
	file, size, err := text.OpenRegular(s.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if size > MaxFileSize {
		return fmt.Errorf("the file is larger than %d MiB; move the detail into files beside it", MaxFileSize>>20)
	}
	s.raw = make([]byte, size)
	if _, err := io.ReadFull(file, s.raw); err != nil {
		return err
	}
	return s.parse(s.raw)
}

// headerEnd returns the length of head up to and with its closing delimiter, or 0.
func headerEnd(head []byte) int {
	for _, delimiter := range []string{"\n---\n", "\n---\r\n"} {
		if i := bytes.Index(head, []byte(delimiter)); i >= 0 {
			return i + len(delimiter)
		}
	}
	return 0
}

func (s *Skill) parse(data []byte) error {
	s.Problems = nil
	content := strings.ReplaceAll(string(text.Decode(data)), "\r\n", "\n")
	if strings.IndexByte(content, 0) >= 0 {
		return errors.New("the file has NUL bytes; save it as UTF-8")
	}
	if !strings.Contains(content, "\n") {
		content = strings.ReplaceAll(content, "\r", "\n")
	}
	if !utf8.ValidString(content) {
		line := slices.IndexFunc(strings.Split(content, "\n"), func(line string) bool { return !utf8.ValidString(line) })
		s.note(line+1, Error, "the text is not valid UTF-8; save the file as UTF-8")
	}
	doc, err := frontmatter.Parse(content)
	if err != nil {
		return err
	}
	for _, p := range doc.Problems {
		s.note(p.Line, Warning, "%s", p.Message)
	}
	s.readMeta(doc.Fields)
	body := strings.TrimLeft(doc.Body, "\n")
	s.Body, s.BodyLine = strings.TrimRight(body, "\n"), doc.BodyLine+len(doc.Body)-len(body)
	if s.Description == "" {
		s.Description = Shorten(firstParagraph(s.Body), maxDescriptionLength)
	}
	return nil
}

// firstParagraph returns the body's first prose, or failing that its first heading.
func firstParagraph(body string) string {
	var heading string
	var lines []string
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		title, isHeading := strings.CutPrefix(strings.TrimLeft(line, "#"), " ")
		if isHeading {
			heading = cmp.Or(heading, title)
		}
		if !isHeading && strings.Trim(line, "-=") != "" && !strings.HasPrefix(line, "```") {
			lines = append(lines, line)
		} else if len(lines) > 0 {
			break
		}
	}
	return cmp.Or(strings.Join(lines, " "), heading)
}
