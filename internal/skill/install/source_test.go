package install

import (
	"fmt"
	"testing"
)

func TestFromPage(t *testing.T) {
	const repository = "https://github.com/o/r"
	for _, test := range []struct{ page, ref, want string }{
		{"/tree/main/skills/%E5%91%A8%E6%8A%A5/", "", " main [skills/周报]"},
		{"/blob/v1/pdf/SKILL.md?plain=1#L3", "", " v1 [pdf]"},
		{"/tree/main", "", " main [.]"},
		{"/tree/main/pdf", "v2", " v2 [pdf]"},
		{"/blob/fix/it/pdf/SKILL.md", "fix/it", " fix/it [pdf]"},
		{".git", "", ".git  []"},
	} {
		r := Request{Source: repository + test.page, Ref: test.ref}.fromPage()
		if got := fmt.Sprintf("%s %s %s", r.Source, r.Ref, r.Only); got != repository+test.want {
			t.Errorf("%s: got %s", test.page, got)
		}
	}
}

func TestWithoutSecrets(t *testing.T) {
	for address, want := range map[string]string{
		"https://token@example.com/a.git":   "https://example.com/a.git",
		"https://me:pass@example.com/a.git": "https://example.com/a.git",
		"ssh://git@example.com/a.git":       "ssh://git@example.com/a.git",
		"git@example.com:a.git":             "git@example.com:a.git",
	} {
		if got := withoutSecrets(address); got != want || !isGit(address) || repositoryName(address) != "a" {
			t.Errorf("%s: got %s, named %s", address, got, repositoryName(address))
		}
	}
}
