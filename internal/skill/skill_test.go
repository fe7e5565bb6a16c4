package skill

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// libraryOf makes a project with these SKILL.md files, by folder, and an empty home.
func libraryOf(tb testing.TB, skills map[string]string) *Library {
	project, home := tb.TempDir(), tb.TempDir()
	for name, content := range skills {
		dir := filepath.Join(project, ".hcode", "skills", name)
		if err := os.MkdirAll(dir, 0o777); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, FileName), []byte(content), 0o666); err != nil {
			tb.Fatal(err)
		}
	}
	return NewLibrary(project, func(key string) string { return map[string]string{"HOME": home, "USERPROFILE": home}[key] })
}

func TestStrictValidation(t *testing.T) {
	for _, test := range []struct{ folder, name, description, want string }{
		{"a", "a", strings.Repeat("字", 400), ""},
		{"a", "a", strings.Repeat("字", 1024), ""},
		{"a", "a", strings.Repeat("字", 1025), "description has 1025 characters"},
		{"cafe\u0301", "café", "d", ""},
		{"12", "12", "d", ""},
		{"a", "b", "d", "must equal its folder"},
		{"a--b", "a--b", "d", "hyphen"},
		{"a-", "a-", "d", "hyphen"},
		{"a_b", "a_b", "d", "may only contain"},
		{"a", strings.Repeat("a", 65), "d", "1 to 64"},
		{"a", "a", "[x]", "must be a string"},
		{"a", "a", "d\ncompatibility: " + strings.Repeat("x", 501), "compatibility has 501"},
		{"a", "a", "d\nname: a", "repeats"},
		{"a", "a", "Fix issue #12 in C#", "takes the rest for a comment"},
		{"a", "a", `"Fix issue #12" # quoted`, ""},
	} {
		library := libraryOf(t, map[string]string{test.folder: "---\nname: " + test.name + "\ndescription: " + test.description + "\n---\n"})
		checked, problems, err := library.Validate(nil, true)
		if got := fmt.Sprint(problems); err != nil || checked != 1 || (len(problems) == 0) != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%s in %s: got %s, %v; want %q", test.name, test.folder, got, err, test.want)
		}
	}
}

func TestDoubtfulRestrictionRestricts(t *testing.T) {
	for _, start := range []string{
		"---\ndisable-model-invocation: ture",
		"---\nDisableModelInvocation: ON",
		"---\ndisable-model-invocation：true",
		"---\ndisable-model-invocation: true\ndisable_model_invocation: false",
		"---\na: [\ndisable-model-invocation: 1",
		"\n---\ndisable-model-invocation: true",
		"```yaml\n---\ndisable-model-invocation: true",
	} {
		s, err := libraryOf(t, map[string]string{"a": start + "\n---\n"}).Find("a")
		if err != nil || s.Admits(ByModel) == nil {
			t.Errorf("%q: a model may call it (%v)", start, err)
		}
	}
}

// A listing reads only the start of most files, which must not change what it says.
func TestListAgreesWithWholeFiles(t *testing.T) {
	body := "Opening words.\n\n" + strings.Repeat("字 line\n", headSize)
	skills := map[string]string{"no-header": body, "no-description": "---\nname: a\n---\n" + body, "crlf": "---\r\ndescription: d\r\n---\r\n" + body}
	skills["misplaced"] = "# Title\n---\ndisable-model-invocation: true\n---\n" + body
	for n := headSize - 30; n < headSize; n++ {
		skills[fmt.Sprint("edge", n)] = "---\ndescription: " + strings.Repeat("x", n) + "\n---\n" + body
	}
	library := libraryOf(t, skills)
	quick, whole := library.List().Skills, library.ListWhole().Skills
	if len(quick) != len(skills) || !slices.EqualFunc(quick, whole, func(a, b *Skill) bool { return reflect.DeepEqual(a.Meta, b.Meta) }) {
		t.Errorf("%d of %d skills listed, or their fields differ", len(quick), len(skills))
	}
}

func TestCatalogFitsItsBudget(t *testing.T) {
	skills := libraryOf(t, map[string]string{
		"long":  "---\ndescription: " + strings.Repeat("长 & ", 900) + "\n---\n",
		"short": "---\ndescription: Brief.\nwhen_to_use: Always.\n---\n",
	}).List().Skills
	for budget := 1; budget < 5000; budget += 37 {
		catalog, err := NewCatalog(skills, budget)
		if n := utf8.RuneCountInString(catalog.String()); err != nil || n > budget {
			t.Fatalf("budget %d: %d characters, %v", budget, n, err)
		}
		if budget > 1000 && catalog.Entries[1].Description != "Brief. Always." {
			t.Fatalf("budget %d: the short description was cut first: %q", budget, catalog.Entries[1].Description)
		}
	}
}

func TestDoctor(t *testing.T) {
	library := libraryOf(t, map[string]string{
		"broken": "---\n", "fine": "---\ndescription: d\n---\n", "waiting": "---\ndescription: d\n---\n!`pwd`",
	})
	findings := library.Doctor()
	if len(findings) != 2 || !findings[0].Fault || !strings.Contains(findings[0].Problem, "never closed") ||
		findings[1].Fault || !strings.Contains(findings[1].Remedy, "skill trust waiting") {
		t.Errorf("got %+v", findings)
	}
}

func BenchmarkList(b *testing.B) {
	skills := map[string]string{}
	for i := range 1000 {
		skills[fmt.Sprint("skill-", i)] = fmt.Sprintf("---\nname: skill-%d\ndescription: %s\n---\n%s",
			i, strings.Repeat("Does one thing. ", 15), strings.Repeat("A line of the prompt.\n", 300))
	}
	library := libraryOf(b, skills)
	for b.Loop() {
		library.List()
	}
}
