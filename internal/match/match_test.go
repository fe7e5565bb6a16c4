package match

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"skillz/internal/token"
)

type memoryFile struct{ *strings.Reader }

func (f memoryFile) Size() (int64, error) { return f.Reader.Size(), nil }

// scan returns what grep -n would print.
func scan(t testing.TB, query string, options Options, context int, content string) []string {
	t.Helper()
	pattern, err := Compile(query, options)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	s := &Scanner{Matcher: pattern.NewMatcher(), Context: context, Batch: &Batch{}}
	s.Flush = func() bool {
		for _, line := range s.Batch.Lines {
			got = append(got, format(line.Number, !line.Context, string(line.Text)))
		}
		s.Batch.Reset()
		return true
	}
	if err := s.Scan(0, memoryFile{strings.NewReader(content)}); err != nil {
		t.Fatal(err)
	}
	s.Flush()
	return got
}

func format(number int, matches bool, line string) string {
	return fmt.Sprint(number, map[bool]string{true: ":", false: "-"}[matches], line)
}

// plainScan is the oracle.
func plainScan(matches func(string) bool, context int, content string) (want []string) {
	lines := slices.Collect(strings.Lines(content))
	hits := make([]bool, len(lines))
	for i := range lines {
		lines[i] = strings.TrimSuffix(lines[i], "\n")
		hits[i] = matches(lines[i])
	}
	for i, line := range lines {
		if slices.Contains(hits[max(0, i-context):min(len(hits), i+context+1)], true) {
			want = append(want, format(i+1, hits[i], line))
		}
	}
	return want
}

func utf16LE(s string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestLines(t *testing.T) {
	filler := strings.Repeat("yak and more\n", 50_000)
	for _, c := range []struct {
		query   string
		options Options
		content string
		want    string
	}{
		{"b", Options{}, "a\nb\nabc", "2:b 3:abc"},
		{"滚", Options{}, "明天回滚\r\n", "1:明天回滚\r"},
		{"a\nc", Options{}, "a\nb\nc\n", "1:a 3:c"},
		{"a\n", Options{}, "\nb\n", "1: 2:b"},
		{"\xb2\xbf", Options{}, "emu \xb2\xbf\n", "1:emu \xb2\xbf"},
		{"EMU \xb2", Options{IgnoreCase: true}, "emu \xb2\xbf\n", "1:emu \xb2\xbf"},
		{"ÉCOLE", Options{IgnoreCase: true}, "école\necole\n", "1:école"},
		{"desks", Options{IgnoreCase: true}, "DEſKS\ndes\u212as\n", "1:DEſKS 2:des\u212as"},
		{"a.c", Options{IgnoreCase: true}, "abc\nA.C", "2:A.C"},
		{"^b$", Options{Regex: true}, "ab\nb\r\nb", "2:b\r 3:b"},
		{`a\sb`, Options{Regex: true}, "a\nb\na b", "3:a b"},
		{"^$", Options{Regex: true}, "a\n\nb\n", "2:"},
		{"^回滚", Options{Regex: true}, "\ufeff回滚", "1:回滚"},
		{"回滚", Options{}, utf16LE("a\n回滚\n"), "2:回滚"},
		{"回滚", Options{}, utf16LE(filler + "回滚"), "50001:回滚"},
		{"yak", Options{}, "yak\n\x00", ""},
		{"yak", Options{}, filler + "\x00", ""},
		{"yak", Options{}, utf16LE(filler + "\x00"), ""},
		{"emu", Options{}, "emu\n" + filler + "\x00", ""},
		{"emu", Options{}, strings.Repeat("\n", firstBytes-1) + "emu", "16384:emu"},
		{"emu", Options{}, "\x00" + filler + "emu", ""},
	} {
		if got := strings.Join(scan(t, c.query, c.options, 0, c.content), " "); got != c.want {
			t.Errorf("%q %+v in %.40q: got %.80q, want %q", c.query, c.options, c.content, got, c.want)
		}
	}
}

func TestLongFilesEqualAPlainScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		var content strings.Builder
		for rarity := 1 << random.IntN(15); content.Len() < 10*blockBytes; {
			content.WriteString(strings.Repeat("nedle ", random.IntN(20)))
			if random.IntN(rarity) == 0 {
				content.WriteString("needle")
			}
			if random.IntN(5000) == 0 {
				content.WriteString(strings.Repeat("e", random.IntN(2*blockBytes)))
			}
			content.WriteString("\n")
		}
		context, text := random.IntN(2)*random.IntN(4), content.String()[:content.Len()-random.IntN(2)]
		want := plainScan(func(line string) bool { return strings.Contains(line, "needle") }, context, text)
		if got := scan(t, "needle", Options{}, context, text); !slices.Equal(got, want) {
			t.Fatalf("context %d: got %d lines, want %d", context, len(got), len(want))
		}
	}
}

func TestMoreLinesThanASurveyKeeps(t *testing.T) {
	const count = 2*keptBytes/1000 + 1000
	line := strings.Repeat("x", 1000)
	got := scan(t, "x", Options{}, 0, strings.Repeat("\n"+line+"\n", count))
	for i := range count {
		if len(got) != count || got[i] != format(2*i+2, true, line) {
			t.Fatalf("%d lines; line %d is %.20q", len(got), i, got[i])
		}
	}
}

func TestLinesAtTheEdgeOfABlock(t *testing.T) {
	for shift := range 12 {
		text := strings.Repeat("\n", blockBytes-shift) + "needle\nnear\n" + strings.Repeat("x\n", blockBytes)
		for context := range 2 {
			want := plainScan(func(line string) bool { return line == "needle" }, context, text)
			if got := scan(t, "^needle$", Options{Regex: true}, context, text); !slices.Equal(got, want) {
				t.Errorf("shift %d: got %q, want %q", shift, got, want)
			}
		}
	}
}

func TestNames(t *testing.T) {
	for _, c := range []struct {
		query, name string
		want        bool
	}{
		{"CUT", "release-cut", true},
		{"r*t", "release-cut", true},
		{"e?c", "release-cut", true},
		{"回?", "回滚", true},
		{"v[0-9]", "V1.md", true},
		{"v[!0-9]", "v1", false},
		{"[[:digit:]]", "v1", true},
		{"[]]", "a]", true},
		{"[z-a]", "m", false},
		{"[", "a[b", true},
		{`\*`, "ab", false},
		{`a\`, "a*", true},
		{"a.c", "abc", false},
		{"a?b", "a\nb", true},
	} {
		pattern, err := CompileName(c.query, false)
		if err != nil {
			t.Fatal(err)
		}
		if got := pattern.NewMatcher().MatchName(c.name); got != c.want {
			t.Errorf("%q on %q: got %v", c.query, c.name, got)
		}
	}
}

// FuzzRegex checks the automaton and probes against package regexp, and that grams never miss.
func FuzzRegex(f *testing.F) {
	for _, expression := range []string{
		`colou?r`, `(foo|bar)+baz`, `\bkiss\b`, `^[ab]{2,}c$`, `回.|滚动`, `\d+-\d`, `x*`, `\x{FFFD}ab`, `(?i:straße)|Σας`, `[^a]\r`, `\pL\B`,
	} {
		f.Add(expression, false, "color\ncolour\r\nfoobaz\nKIſS\nabbc\n回滚\n12-3\n\xffab\nSTRAẞE\nσαΣ")
		f.Add(expression, true, "COLOR\nBarBaz\n\u212aIſS\n\nσαΣ\r")
	}
	f.Fuzz(func(t *testing.T, expression string, ignoreCase bool, content string) {
		if _, err := regexp.Compile(expression); err != nil || strings.Contains(content, "\x00") {
			return
		}
		content = "\n" + content // Not a byte-order mark.
		options := Options{Regex: true, IgnoreCase: ignoreCase}
		pattern, err := Compile(expression, options)
		if err != nil {
			return
		}
		oracle, err := pattern.regexp()
		if err != nil {
			return
		}
		want := plainScan(func(line string) bool {
			return oracle.MatchString(line) || oracle.MatchString(strings.TrimSuffix(line, "\r"))
		}, 0, content)
		if got := scan(t, expression, options, 0, content); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		has := []byte(new(token.GramSet).Spell([]byte(content)))
		for _, choices := range pattern.Needs {
			met := slices.ContainsFunc(choices, func(literal string) bool {
				for gram := range token.Grams(literal) {
					if !bytes.Contains(has, gram.Append(nil)) {
						return false
					}
				}
				return true
			})
			if len(want) > 0 && !met {
				t.Fatalf("the grams of %q miss %q", choices, want)
			}
		}
	})
}

func FuzzName(f *testing.F) {
	f.Add(`[!a-\]][[:alpha:]]\`, "name")
	f.Fuzz(func(t *testing.T, query, name string) {
		pattern, err := CompileName(query, false)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.ContainsAny(query, `[\`) && query != "" && strings.ToValidUTF8(query, "") == query &&
			!pattern.NewMatcher().MatchName(name+query) {
			t.Fatal("a name that holds the query does not match")
		}
	})
}
