// Package jsonc adds to and removes from JSON that people keep by hand.
// All other bytes stay, comments included, and what is added follows the
// file's layout, so that removing it again gives the file that was there.
package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"skillz/internal/text"
)

const maxNesting = 10000

// Document is a JSON object. A path in it is a list of member names and array indices.
type Document struct {
	source []byte
	root   hujson.Value
}

// IsEmpty reports whether a file has nothing in it but comments.
func IsEmpty(source []byte) bool {
	// Any value, or a piece of one, would make this an error.
	value, err := hujson.Parse(append(slices.Clip(source), "\n0"...))
	return err == nil && value.StartOffset > len(source)
}

// Parse reads an object. An empty file is an empty one.
func Parse(source []byte) (*Document, error) {
	depth := 0
	for _, c := range source {
		switch c {
		case ']', '}':
			depth = max(0, depth-1)
		case '[', '{':
			if depth++; depth > maxNesting {
				return nil, fmt.Errorf("it nests more than %d deep", maxNesting)
			}
		}
	}
	if len(bytes.TrimSpace(source)) == 0 {
		source = []byte("{}\n")
	} else if IsEmpty(source) {
		source = append(slices.Clip(source), "\n{}\n"...)
	}
	d := &Document{}
	return d, d.reset(source)
}

func (d *Document) reset(source []byte) error {
	// The parser wants a line ending after a final comment.
	root, err := hujson.Parse(append(slices.Clip(source), '\n'))
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return errors.New("it is not a JSON object")
	}
	d.source, d.root = source, root
	return nil
}

// Bytes returns the text.
func (d *Document) Bytes() []byte { return d.source }

// child is a member or an element.
type child struct {
	key   string
	start int // Of a member, where its name starts.
	value *hujson.Value
}

func children(parent *hujson.Value) []child {
	if parent == nil {
		return nil
	}
	var all []child
	switch parent := parent.Value.(type) {
	case *hujson.Object:
		for i, member := range parent.Members {
			all = append(all, child{member.Name.Value.(hujson.Literal).String(), member.Name.StartOffset, &parent.Members[i].Value})
		}
	case *hujson.Array:
		for i, element := range parent.Elements {
			all = append(all, child{strconv.Itoa(i), element.StartOffset, &parent.Elements[i]})
		}
	}
	return all
}

// lastIndex finds a key. Of two members with one name, hosts take the last.
func lastIndex(all []child, key string) int {
	i := len(all) - 1
	for i >= 0 && all[i].key != key {
		i--
	}
	return i
}

func (d *Document) find(path []string) *hujson.Value {
	value := &d.root
	for _, key := range path {
		all := children(value)
		i := lastIndex(all, key)
		if i < 0 {
			return nil
		}
		value = all[i].value
	}
	return value
}

// Has reports whether there is a value at path.
func (d *Document) Has(path ...string) bool { return d.find(path) != nil }

// Get returns as much of the value at path as fits a T.
func Get[T any](d *Document, path ...string) (value T) {
	if found := d.find(path); found != nil {
		standard := found.Clone()
		standard.Minimize()
		_ = json.Unmarshal(standard.Pack(), &value)
	}
	return value
}

// Set puts a member at path, and creates the objects above it.
func Set[T any](d *Document, value T, path ...string) error {
	raw, err := marshal(value)
	if err != nil {
		return err
	}
	if old := d.find(path); old != nil {
		return d.splice(old.StartOffset, old.EndOffset, d.indented(raw, d.indentAt(old.StartOffset)))
	}
	parent, name := path[:len(path)-1], path[len(path)-1]
	if !d.Has(parent...) {
		return Set(d, map[string]json.RawMessage{name: raw}, parent...)
	}
	return d.add(parent, '{', strconv.Quote(name)+": ", raw)
}

// Append adds an element to the array at path, which it creates if need be.
func Append[T any](d *Document, value T, path ...string) error {
	if !d.Has(path...) {
		return Set(d, []T{value}, path...)
	}
	raw, err := marshal(value)
	if err != nil {
		return err
	}
	return d.add(path, '[', "", raw)
}

func marshal[T any](value T) (json.RawMessage, error) {
	var raw bytes.Buffer
	err := text.NewJSONEncoder(&raw).Encode(value)
	return bytes.TrimSpace(raw.Bytes()), err
}

func (d *Document) add(path []string, kind hujson.Kind, label string, raw json.RawMessage) error {
	parent := d.find(path)
	if parent.Value.Kind() != kind {
		return fmt.Errorf("%q is not %s", strings.Join(path, "."), map[hujson.Kind]string{'{': "an object", '[': "an array"}[kind])
	}
	all, closer := children(parent), parent.EndOffset-1
	end := d.beforeSpace(closer)
	eol, outer := text.LineEnding(d.source), d.indentAt(parent.StartOffset)
	if len(all) == 0 {
		indent := outer + d.indentUnit()
		return d.splice(end, closer, eol+indent+label+d.indented(raw, indent)+eol+outer)
	}
	last := all[len(all)-1]
	addition := " " + label + string(raw)
	if bytes.Contains(d.source[parent.StartOffset:closer], []byte("\n")) {
		indent := d.indentAt(last.start)
		addition = eol + indent + label + d.indented(raw, indent)
	}
	if d.commaAfter(last) >= 0 {
		return d.splice(end, end, addition+",")
	}
	return d.splice(last.value.EndOffset, end, ","+string(d.source[last.value.EndOffset:end])+addition)
}

// Remove deletes the value at path, and then each object or array above it that holds nothing else.
func (d *Document) Remove(path ...string) error {
	parentPath := path[:len(path)-1]
	parent := d.find(parentPath)
	all := children(parent)
	i := lastIndex(all, path[len(path)-1])
	if i < 0 {
		return nil
	}
	start, end := d.beforeSpace(all[i].start), all[i].value.EndOffset
	kept := ""
	if comma := d.commaAfter(all[i]); comma >= 0 {
		kept, end = string(d.source[end:comma]), comma+1
	} else if i > 0 {
		comma = d.commaAfter(all[i-1])
		kept, start = string(d.source[comma+1:start]), comma
	}
	// What follows must not join a comment on the line before.
	if rest := bytes.TrimLeft(d.source[end:], " \t\r"); rest[0] != '\n' && bytes.Contains(d.source[start:all[i].start], []byte("\n")) {
		kept += string(d.source[d.beforeSpace(all[i].start):all[i].start])
	}
	if len(all) == 1 && start == parent.StartOffset+1 && strings.TrimSpace(kept) == "" && d.beforeSpace(parent.EndOffset-1) == end {
		if len(parentPath) > 0 {
			return d.Remove(parentPath...)
		}
		kept, end = "", parent.EndOffset-1
	}
	return d.splice(start, end, kept)
}

// commaAfter returns its offset, or -1.
func (d *Document) commaAfter(c child) int {
	if at := c.value.EndOffset + len(c.value.AfterExtra); d.source[at] == ',' {
		return at
	}
	return -1
}

func (d *Document) beforeSpace(offset int) int {
	return len(bytes.TrimRight(d.source[:offset], " \t\r\n"))
}

func (d *Document) indentAt(offset int) string {
	line := d.source[bytes.LastIndexByte(d.source[:offset], '\n')+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (d *Document) indentUnit() string {
	if members := children(&d.root); len(members) > 0 && d.indentAt(members[0].start) != "" {
		return d.indentAt(members[0].start)
	}
	return "  "
}

func (d *Document) indented(raw json.RawMessage, indent string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, raw, indent, d.indentUnit()) // It was just marshalled.
	return strings.ReplaceAll(out.String(), "\n", text.LineEnding(d.source))
}

func (d *Document) splice(start, end int, replacement string) error {
	return d.reset(slices.Concat(d.source[:start], []byte(replacement), d.source[end:]))
}
