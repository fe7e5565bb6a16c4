package jsonc

import (
	"reflect"
	"strings"
	"testing"
)

var layouts = []struct{ before, after string }{
	{"{}\n", "{\n  \"a\": {\n    \"list\": [\n      7\n    ]\n  }\n}\n"},
	{`{"b":1}`, `{"b":1, "a": {"list":[7]}}`},
	{"{\r\n\t\"a\": {\r\n\t\t\"b\": 1 // why\r\n\t}\r\n}", "{\r\n\t\"a\": {\r\n\t\t\"b\": 1, // why\r\n\t\t\"list\": [\r\n\t\t\t7\r\n\t\t]\r\n\t}\r\n}"},
	{"{\"a\": {\"list\": [\n    1, /* one */\n]}} // end", "{\"a\": {\"list\": [\n    1, /* one */\n    7,\n]}} // end"},
	{"{\"a\": {\"list\": [\n  // none yet\n]}}", "{\"a\": {\"list\": [\n  // none yet\n  7\n]}}"},
	{`{"a": 0, "a": {"list": [1]}}`, `{"a": 0, "a": {"list": [1, 7]}}`},
}

func appendSeven(d *Document) (undo func() error, err error) {
	index := string(rune('0' + len(Get[[]any](d, "a", "list"))))
	return func() error { return d.Remove("a", "list", index) }, Append(d, 7, "a", "list")
}

func TestAddingFollowsTheLayoutAndRemovingRestoresIt(t *testing.T) {
	for _, layout := range layouts {
		d, err := Parse([]byte(layout.before))
		if err != nil {
			t.Fatal(err)
		}
		undo, err := appendSeven(d)
		if err != nil || string(d.Bytes()) != layout.after {
			t.Errorf("got %q, %v\nwant %q", d.Bytes(), err, layout.after)
		}
		if err := undo(); err != nil || string(d.Bytes()) != layout.before {
			t.Errorf("got %q, %v\nwant %q", d.Bytes(), err, layout.before)
		}
	}
}

func TestWhatIsNoObjectIsRefused(t *testing.T) {
	for _, source := range []string{"[]", "{", `{"a"：1}`, `{"a":` + strings.Repeat("[", 1<<20)} {
		if _, err := Parse([]byte(source)); err == nil {
			t.Errorf("%.20q was accepted", source)
		}
	}
}

func FuzzEditsKeepTheRest(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout.before)
	}
	f.Fuzz(func(t *testing.T, source string) {
		d, err := Parse([]byte(source))
		if err != nil || d.Has("new") {
			return
		}
		before := Get[any](d)
		if err := Set(d, 7, "new", "x"); err != nil || Get[int](d, "new", "x") != 7 {
			t.Fatalf("got %q, %v", d.Bytes(), err)
		}
		err = d.Remove("new", "x")
		if err != nil || !reflect.DeepEqual(Get[any](d), before) || strings.Count(string(d.Bytes()), "/") != strings.Count(source, "/") {
			t.Fatalf("got %q, %v", d.Bytes(), err)
		}
		for _, member := range children(&d.root) {
			if err := d.Remove(member.key); err != nil {
				t.Fatalf("removing %q from %q: %v", member.key, d.Bytes(), err)
			}
		}
	})
}
