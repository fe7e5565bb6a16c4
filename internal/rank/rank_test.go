package rank

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTitle(t *testing.T) {
	for body, want := range map[string]string{
		"---\r\ntitle: \"回滚: a plan\"\r\n---\r\n# Other": "回滚: a plan",
		"---\ndate: 1\n# comment\n---\n## Second ##":     "Second",
		"---\ntitle: [\n---\n# Heading":                  "Heading",
		"```sh\n# comment\n```\n# C#":                    "C#",
		"    # code\n#hashtag\nplain":                    "",
		"=====\nUnderlined\n=====":                       "Underlined",
		"":                                               "",
	} {
		if got := Title([]byte(body)); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

// In each case the second text must come first.
func TestOrder(t *testing.T) {
	for _, c := range []struct{ query, worse, better string }{
		{"pool leak", "pool pool pool", "leak in pool"},
		{"pool leak", "pool one two three leak", "pool leak one two three"},
		{"tries", "trip", "we tried"},
		{"the who", "a band", "the who"},
		{"会议", "议论之后会", "之后开会议"},
		{"getUser", "get user", "getUser"},
	} {
		hits := Search(c.query, []Doc{{Body: []byte(c.worse)}, {Body: []byte(c.better)}, {Body: []byte("other")}}, 0)
		if len(hits) == 0 || hits[0].Doc != 1 {
			t.Errorf("%+v: got %+v", c, hits)
		}
	}
}

func TestALongLineIsShortenedAroundItsMatch(t *testing.T) {
	filler := strings.Repeat("无关的话", 500)
	hit := Search("回滚 支付", []Doc{{Body: []byte("回\n\n" + filler + "回滚支付" + filler)}}, 1)[0]
	if hit.Line != 3 || !strings.Contains(hit.Text, "回滚支付") || len(hit.Text) > 210 || !utf8.ValidString(hit.Text) {
		t.Errorf("got %+v", hit)
	}
}
