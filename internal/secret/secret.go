// Package secret hides keys, tokens and passwords that their form, or the word
// before them, gives away. It would rather hide too much.
package secret

import (
	"regexp"
	"sync"
)

// secrets matches what to hide; a pattern's first group is the label before it, which stays.
var secrets = sync.OnceValue(func() []*regexp.Regexp {
	const (
		name  = `(?:token|secret|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private|secret|auth|account)[ _-]?key|[_?&-]key|[_-]pass|[_-]pw\b|\bpass\b|cookie|密码|密碼|口令|密钥|密鑰|秘钥|令牌)`
		value = `(?:"[^"\n]*"?|'[^'\n]*'?|[^\s，。；]+)`
	)
	var compiled []*regexp.Regexp
	for _, pattern := range []string{
		`()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]+-----|$)`,
		`(?i)((?:authorization|cookie)["']?\s*[:=]\s*["']?)[^\n"']+`,
		`(?i)(\bbearer\s+)[\w.~+/=-]{8,}`,
		`(://[^\s/:@]*:)[^\s/]+(@)`,
		`(https?://)[\w.~+=-]{8,}(@)`,
		`(?i)(` + name + `[\w.-]*\\?["'*]*\s*(?:[:=：＝]=?|=>|是|为|為|\sis\s)[\s:：*]*)` + value,
		`(?i)((?:^|\s)--?[\w-]*` + name + `\s+)` + value,
		`((?:密码|密碼|口令|密钥|秘钥)\p{Han}{0,4}\s*)[!-~]{4,}`,
		// After a mere space, it takes a digit to tell a secret from a word.
		`(?i)((?:token|secret|password|api[ _-]?key) (?:to )?)(?:[!-~]{5,}\d[!-~]*|[!-~]*\d[!-~]{5,})`,
		`(\bredis-cli\b[^\n]*?\s-a )` + value,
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

// Redact returns s with each secret replaced by [REDACTED].
func Redact(s string) string {
	for _, secret := range secrets() {
		s = secret.ReplaceAllString(s, "${1}[REDACTED]${2}")
	}
	return s
}
