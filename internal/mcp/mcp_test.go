package mcp

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestCursorsVisitEveryItemOnce(t *testing.T) {
	items := []string{"a", "a b", "a%20b", "a+b", "b/c", "\xff"}
	var seen []string
	for page, cursor := after("", items, 1, strings.Clone); ; page, cursor = after(cursor, items, 1, strings.Clone) {
		if seen = append(seen, page...); cursor == "" {
			break
		}
	}
	if !slices.Equal(seen, items) {
		t.Errorf("got %q", seen)
	}
}

func TestOversizedMessageIsSkipped(t *testing.T) {
	var out bytes.Buffer
	in := io.MultiReader(bytes.NewReader(make([]byte, MaxMessage+1)), strings.NewReader("\n"+`{"jsonrpc":"2.0","method":"next"}`))
	connection, _ := newStdio(in, &out).Connect(t.Context())
	if _, err := connection.Read(t.Context()); err != nil || !strings.Contains(out.String(), "larger than 64 MiB") {
		t.Errorf("got %v after %q", err, out.String())
	}
}

// FuzzDecode checks that a line is either passed on or answered, in valid JSON.
func FuzzDecode(f *testing.F) {
	for _, line := range []string{`{"jsonrpc":"2.0","id":1,"method":"ping"}`, `{"id":{}}`, `[1]`, `null`, `{"id":"a"`} {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var out bytes.Buffer
		passed := newStdio(nil, &out).decode(line) != nil
		if answered := json.Valid(out.Bytes()); passed == answered && len(bytes.TrimSpace(line)) > 0 {
			t.Errorf("passed on: %t; answer: %q", passed, out.String())
		}
	})
}
