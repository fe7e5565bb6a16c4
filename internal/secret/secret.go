// Package secret hides keys, tokens and passwords that their form, or the word
// before them, gives away. It would rather hide too much.
package secret

import (
	"regexp"
	"strings"
	"sync"
)

const (
	mask = "[REDACTED]"
	// plainName speaks of a secret wherever it stands; name adds those that need a separator after them.
	plainName = `token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret|auth|account)[ _-]?key|密码|密碼|口令|[密秘私金][钥鑰]|令牌|授权码|凭证`
	name      = `(?:` + plainName + `|pwd|[_?&-]key|[_-]pass|[_-]pw\b|\bpass\b|cookie)`
)

// secrets matches what to hide; a pattern's first group is the label before it, which stays.
var secrets = sync.OnceValue(func() []*regexp.Regexp {
	const (
		quoted = `(?:"(?:\\.|[^"\n])*"?|'[^'\n]*'?|\\"[^"\n]*"?|“[^”\n]*”)`
		value  = `(?:` + quoted + `|[^\s，。；]+)`
		// label is a name with the rest of its identifier, and whatever closes around that.
		label = name + `[\w.-]*\\?["'*\]”\x60]*`
		// flags is the rest of a command, which may be continued over lines.
		flags = `\b(?:\\\n|.)*?\s`
	)
	var compiled []*regexp.Regexp
	for _, pattern := range []string{
		`()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]+-----|$)`,
		`(?i)((?:authorization|cookie)["']?\s*[:=]\s*["']?)[^\n"']+`,
		`(?i)(\bbearer\s+)[\w.~+/=-]{8,}`,
		`(://[^\s/:]*:)[^\s/]+(@)`,
		`(\w:)\S+(@tcp\()`,
		`(https?://)[\w.~+=-]{8,}(@)`,
		`(https://[^\s"']*hooks?[./](?:[^\s"']*/)?)[\w-]{20,}`,
		`(?i)(<[\w.:-]*` + label + `>)[^<\n]+(</)`,
		`(?i)(` + label + `(?:[\s,]+"?value"?)?\s*(?:=>|[:=：＝]=?|是|为|為|\sis\s)[\s:：*]*)` + value,
		`(?i)((?:^|\s)--?[\w-]*` + name + `\s+)` + value,
		`((?:密码|密碼|口令|密钥|秘钥)\p{Han}{0,4}\s*)[!-~]{4,}`,
		// After a mere space, it takes a digit to tell a secret from a word.
		`(?i)((?:token|secret|password|api[ _-]?key)[ \t]+(?:to )?)(?:[!-~]{5,}\d[!-~]*|[!-~]*\d[!-~]{5,})`,
		`(\bredis-cli` + flags + `-a |\b(?:sqlcmd|bcp|(?:un)?zip|ipmitool|mosq\w+_[ps]ub)` + flags + `-P ?|\bldap\w+` + flags + `-w ?)` + value,
		`(\bssh-keygen` + flags + `-N ?|\bopenssl` + flags + `-[kK] |\b(?:7z[ar]?|(?:un)?rar)` + flags + `-h?p|\bsmbclient` + flags + `-U ?[^\s%]+%)` + value,
		`(\b(?:htpasswd -\w*b\w* \S+|(?:sqlplus|expdp|impdp)(?: -\w+)*) [^\s/]+[ /]|(?i:ConvertTo-SecureString(?: -String)? ))` + value,
		`((?:^|\s)(?:-[a-zA-Z]*u |-u|--user[ =]?)=?["']?[^\s:]+:)\S+`,
		`(\b(?:mysql\w*|mariadb|mongo\w*|sshpass|docker login|login(?: \S+)? --?\w+)` + flags + `-p ?)` + value,
		`(\becho (?:-\w+ )?)` + value + `(\s*\|.*(?:sudo -S|passw))`,
		// After the others, because what it hides may be the next label.
		`(?i)((?:` + label + `(?:,|:? \S+ =)\s*|` + name + `[ (]|identified (?:with \w+ )?by ))` + quoted,
		`()\b(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|dckr_pat_|xox[a-z]-|npm_|pypi-|hf_|AIza|GOCSPX-|ya29\.|hvs\.|SG\.)[\w.-]{16,}`,
		`()\b(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}`,
		`()\d{8,}:AA[\w-]{16,}`, // A Telegram bot's.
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
		s = secret.ReplaceAllString(s, "${1}"+mask+"${2}")
	}
	return redactAnnounced(s)
}

type wordPatterns struct{ word, random, harmless, announcement *regexp.Regexp }

var words = sync.OnceValue(func() wordPatterns {
	return wordPatterns{
		word:     regexp.MustCompile(`[^\s"'\x60<>=:[:^ascii:]]{6,}`),
		random:   regexp.MustCompile(`^\d+\W?$|\d.*[A-Za-z]|[A-Za-z].*\d`),
		harmless: regexp.MustCompile(`^[a-zA-Z]{1,4}\d{1,3}\W?$|^[.~]*/|^--|^[\w./(-]+\.[a-z]{1,4}\W*$`), // As sha256, a path, a flag or a file.
		// Names that have other meanings count only right before the word.
		announcement: regexp.MustCompile(`(?is)(?:` + plainName + `)|(?:key|auth|(?:\b|_)(?:pwd?|pat|sk|sig)|(?:_|require|store)pass)\W+(?:is\W+)?$`),
	}
})

// redactAnnounced hides a word of letters and digits that comes soon after the
// name of a secret. What may stand between them, in prose or code, cannot be listed.
func redactAnnounced(s string) string {
	const reach = 48 // In bytes: a short clause.
	is := words()
	var out strings.Builder
	copied := 0
	for _, span := range is.word.FindAllStringIndex(s, -1) {
		word, before := s[span[0]:span[1]], s[max(0, span[0]-reach):span[0]]
		if is.random.MatchString(word) && !is.harmless.MatchString(word) && is.announcement.MatchString(before) {
			out.WriteString(s[copied:span[0]] + mask)
			copied = span[1]
		}
	}
	return out.String() + s[copied:]
}
