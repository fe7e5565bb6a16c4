package transcript

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"skillz/internal/text"
	"skillz/internal/toolcall"
)

const (
	maxTextRunes    = 300
	maxCommandRunes = 80
	maxCalls        = 4
	// redactionWindow is how much is kept until redaction, which must see a secret whole.
	redactionWindow = 4 << 10
)

// say adds what was said, unless the host wrote it rather than a person or the model.
func (e *entry) say(said string) {
	said = strings.TrimSpace(said)
	hostTags := []string{"<local-command", "<command-", "<task-notification", "<system-reminder", "<environment_context", "<user_instructions", "# AGENTS.md instructions", "[skillz]"}
	if len(e.text) < redactionWindow && !slices.ContainsFunc(hostTags, func(tag string) bool { return strings.HasPrefix(said, tag) }) {
		e.text = strings.TrimSpace(e.text + "\n" + said)
	}
}

// bounded returns a copy that holds on to little of the record.
func (e entry) bounded() entry {
	window := func(s string) string { return strings.Clone(text.Clip(s, redactionWindow)) }
	kept := entry{role: e.role, text: window(e.text)}
	for _, call := range e.calls[:min(len(e.calls), maxCalls)] {
		subject := cmp.Or(call.Command, strings.Join(call.Paths, " "))
		kept.calls = append(kept.calls, toolcall.Call{Name: window(call.Name), Command: window(subject)})
	}
	return kept
}

func (e entry) excerpt() string {
	shorten := func(s string, n int) string { return text.Clip(strings.Join(strings.Fields(redact(s)), " "), n) }
	var lines []string
	if e.text != "" {
		lines = append(lines, e.role+": "+shorten(e.text, maxTextRunes))
	}
	for _, call := range e.calls {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("tool %s: %s", shorten(call.Name, maxCommandRunes), shorten(call.Command, maxCommandRunes))))
	}
	return strings.Join(lines, "\n")
}

// secrets matches what to hide; a pattern's first group is the label before it, which stays.
var secrets = sync.OnceValue(func() []*regexp.Regexp {
	const (
		name  = `(?:token|secret|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private|secret|auth|account)[ _-]?key|[_-]key|[_-]pass|cookie|密码|密碼|口令|密钥|密鑰|秘钥|令牌)`
		value = `(?:"[^"\n]*"?|'[^'\n]*'?|[^\s，。；]+)`
	)
	var compiled []*regexp.Regexp
	for _, pattern := range []string{
		`()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]+-----|$)`,
		`(?i)((?:authorization|cookie)["']?\s*[:=]\s*["']?)[^\n"']+`,
		`(?i)(\bbearer\s+)[\w.~+/=-]{8,}`,
		`(://[^\s/:@]*:)[^\s/]+(@)`,
		`(?i)(` + name + `[\w.-]*\\?["'*]*\s*(?:[:=：＝]=?|=>|是|为|為|\sis\s)[\s:：*]*)` + value,
		`(?i)((?:^|\s)--?[\w-]*` + name + `\s+)` + value,
		`((?:密码|密碼|口令)\s*)[!-~]{4,}`,
		`((?:^|\s)(?:-u|--user)[ =]?["']?[^\s:]+:)\S+`,
		`(\b(?:mysql\w*|mariadb|sshpass|docker login)\b[^\n]*?\s-p ?)` + value,
		`()\b(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|pypi-|hf_|AIza|ya29\.)[\w.-]{16,}`,
		`()\b(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}`,
		`()\beyJ[\w-]{8,}\.[\w.-]{8,}`,
		`()[A-Za-z0-9+]{32,}[A-Za-z0-9+/]*={0,2}`, // Too long to be a word.
	} {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	return compiled
})

func redact(s string) string {
	for _, secret := range secrets() {
		s = secret.ReplaceAllString(s, "${1}[REDACTED]${2}")
	}
	return s
}
