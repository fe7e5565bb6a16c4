package frontmatter

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func describe(fields []Field) string {
	var parts []string
	for _, f := range fields {
		parts = append(parts, fmt.Sprintf("%d %s=%s", f.Line, f.Key, f.Text()))
	}
	return strings.Join(parts, "; ")
}

var headers = []struct {
	header, want string
	problemLine  int
}{
	{"name: a\ndescription: \"b: c\"", "2 name=a; 3 description=b: c", 0},
	{"version: 1.10\ndate: 2026-01-02\nhint: [x]\nflag: yes\nempty:\nnone: ~", "2 version=1.10; 3 date=2026-01-02; 4 hint=[x]; 5 flag=yes; 6 empty=; 7 none=", 0},
	{"description: >\n  one\n  two\n# note\nname: a # note", "2 description=one two; 6 name=a", 0},
	{"a: &x text\nb: *x", "2 a=text; 3 b=text", 0},
	{"description: |\n  a\n  ---x\n  b", "2 description=a\n---x\nb", 0},
	{"name: a\ndescription: Use when: asked\n  twice\nmodel: m", "2 name=a; 3 description=Use when: asked twice; 5 model=m", 3},
	{`description: "bad \q escape"`, `2 description=bad \q escape`, 2},
	{"hint: [a] [b]\nlist:\n- x\n- y", "2 hint=[a] [b]; 3 list=x y", 2},
	{"description: 'open\n  disable-model-invocation: true", "2 description='open; 3 disable-model-invocation=true", 2},
	{"name：周报\ndescription： 写：周报", "2 name=周报; 3 description=写：周报", 2},
	{"name: a\nuser-invocable:false", "2 name=a; 3 user-invocable=false", 3},
	{"just some words\nname: a", "3 name=a", 2},
}

func TestParse(t *testing.T) {
	for _, test := range headers {
		doc, err := Parse("---\n" + test.header + "\n--- \nbody\n---\n")
		line := 0
		if len(doc.Problems) > 0 {
			line = doc.Problems[0].Line
		}
		if got := describe(doc.Fields); err != nil || got != test.want || line != test.problemLine || doc.Body != "body\n---\n" {
			t.Errorf("%q: got %q, %v, %v, body %q; want %q and a problem on line %d",
				test.header, got, doc.Problems, err, doc.Body, test.want, test.problemLine)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for name, text := range map[string]string{
		"unclosed":  "---\nname: a\n",
		"oversized": "---\n" + strings.Repeat("a: b\n", MaxSize) + "---\n",
		"cycle":     "---\na: &a [*a]\n---\n",
		"deep":      "---\na: " + strings.Repeat("[", 50) + strings.Repeat("]", 50) + "\n---\n",
		"repeated":  "---\na: &a " + strings.Repeat("x", 30_000) + "\nb: [" + strings.Repeat("*a,", 100) + "]\n---\n",
	} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

// FuzzParse checks that any header can be shown as JSON, that a restriction
// survives whatever precedes it, and that the quick reader agrees with YAML.
func FuzzParse(f *testing.F) {
	for _, test := range headers {
		f.Add(test.header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		_, _ = Parse(header) // As a whole file, it must not panic.
		doc, err := Parse("---\n" + header + "\ndisable-model-invocation: true\n---\n")
		for _, field := range doc.Fields {
			field.List()
			if _, err := json.Marshal(field.Value(true)); err != nil {
				t.Errorf("%s: %v", field.Key, err)
			}
		}
		if err == nil && len(doc.Problems) > 0 && doc.Body == "" && !strings.Contains(describe(doc.Fields), "disable-model-invocation=true") {
			t.Errorf("the restriction is lost: %s", describe(doc.Fields))
		}
		quick, ok := plainFields(header + "\n")
		if !ok {
			return
		}
		full, err := yamlFields(header+"\n", firstHeaderLine)
		if err != nil || describe(quick) != describe(full) {
			t.Fatalf("quick reader: %q; YAML: %q, %v", describe(quick), describe(full), err)
		}
		for i := range quick {
			if a, b := quick[i].Value(true), full[i].Value(true); a != b {
				t.Errorf("quick reader: %#v; YAML: %#v", a, b)
			}
		}
	})
}
