package prompt

import (
	"slices"
	"strconv"
	"strings"
)

type kind int

const (
	plain    kind = iota
	escaped       // \$1
	variable      // ${HCODE_SKILL_DIR}
	all           // $ARGUMENTS
	indexed       // $ARGUMENTS[1]
	named         // $file, declared in the frontmatter
	numbered      // $1
	amount        // $1,200 or $1st: text that other hosts take for $1
)

// piece is a stretch of text or one placeholder.
type piece struct {
	kind  kind
	text  string // As written.
	index int    // The argument that it stands for.
}

// scan splits text at its placeholders.
func scan(text string, names []string) []piece {
	var pieces []piece
	done := 0
	for at := 0; ; {
		skip := strings.IndexByte(text[at:], '$')
		if skip < 0 {
			return append(pieces, piece{text: text[done:]})
		}
		at += skip
		found := placeholder(text[at:], names)
		if found.kind == plain {
			at++
			continue
		}
		start := at
		at += len(found.text)
		backslashes := start - done - len(strings.TrimRight(text[done:start], `\`))
		if backslashes%2 == 1 && found.kind != variable {
			start--
			found = piece{kind: escaped, text: text[start:at]}
		}
		pieces = append(pieces, piece{text: text[done:start]}, found)
		done = at
	}
}

// placeholder reads the one that text, which starts with a dollar sign, may start with.
func placeholder(text string, names []string) piece {
	if rest, ok := strings.CutPrefix(text, "$ARGUMENTS"); ok && !startsWord(rest) {
		inner, bracket := strings.CutPrefix(rest, "[")
		if digits := leadingDigits(inner); bracket && digits != "" && strings.HasPrefix(inner[len(digits):], "]") {
			return piece{indexed, "$ARGUMENTS[" + digits + "]", toIndex(digits)}
		}
		return piece{kind: all, text: "$ARGUMENTS"}
	}
	if digits := leadingDigits(text[1:]); digits != "" {
		rest := text[1+len(digits):]
		fraction := len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && leadingDigits(rest[1:2]) != ""
		if startsWord(rest) || fraction || len(digits) > 1 && digits[0] == '0' {
			return piece{kind: amount, text: "$" + digits}
		}
		return piece{numbered, "$" + digits, toIndex(digits)}
	}
	if strings.HasPrefix(text, "${HCODE_") || strings.HasPrefix(text, "${CLAUDE_") {
		const longest = len("${CLAUDE_PROJECT_DIR}")
		if end := strings.IndexByte(text[:min(len(text), longest)], '}'); end > 0 && slices.Contains(variableNames(), variableName(text[:end+1])) {
			return piece{kind: variable, text: text[:end+1]}
		}
	}
	var best piece
	for i, name := range names {
		if rest, ok := strings.CutPrefix(text[1:], name); ok && !startsWord(rest) && len(name) >= len(best.text) {
			best = piece{named, "$" + name, i}
		}
	}
	return best
}

// The variables, each of which is written ${HCODE_NAME} or ${CLAUDE_NAME}.
const (
	SessionID  = "SESSION_ID"
	SkillDir   = "SKILL_DIR"
	ProjectDir = "PROJECT_DIR"
	Effort     = "EFFORT"
	PluginRoot = "PLUGIN_ROOT"
	PluginData = "PLUGIN_DATA"
)

func variableNames() []string {
	return []string{SessionID, SkillDir, ProjectDir, Effort, PluginRoot, PluginData}
}

func variableName(placeholder string) string {
	_, name, _ := strings.Cut(strings.TrimSuffix(placeholder, "}"), "_")
	return name
}

// Variables maps the names above to their values. One that is missing stays as written.
type Variables map[string]string

// Expand replaces the variables in text, and nothing else.
func (v Variables) Expand(text string) string {
	var out strings.Builder
	for _, p := range scan(text, nil) {
		if value, ok := v[variableName(p.text)]; ok && p.kind == variable {
			p.text = value
		}
		out.WriteString(p.text)
	}
	return out.String()
}

// Environ returns the variables under both prefixes, for a command's own scripts to read.
func (v Variables) Environ() []string {
	var environ []string
	for name, value := range v {
		environ = append(environ, "HCODE_"+name+"="+value, "CLAUDE_"+name+"="+value)
	}
	return environ
}

func leadingDigits(text string) string {
	return text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
}

func toIndex(digits string) int {
	index, _ := strconv.Atoi(digits) // Too large a number gives the largest int.
	return index
}

func startsWord(text string) bool {
	if text == "" {
		return false
	}
	c := text[0]
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}
