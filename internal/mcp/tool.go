package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillz/internal/fault"
	"skillz/internal/text"
)

const (
	// MaxResult bounds the text in one tool result, in bytes, to fit a model's context.
	MaxResult = 32 << 10
	// maxItems bounds the limit of a list.
	maxItems = 500
)

// effect is what a tool does to the user's files.
type effect int

const (
	reads effect = iota
	adds
	overwrites
)

// tool describes one to the model. Choices lists the words that a parameter may be.
type tool struct {
	name, description string
	effect            effect
	choices           map[string][]any
}

// addTool serves run, whose types are the tool's schemas.
func addTool[In, Out any](server *sdk.Server, t tool, run func(context.Context, In) (Out, error)) {
	schema := schemaOf[In]()
	for name, property := range schema.Properties {
		property.Enum = t.choices[name]
		// Some hosts' models take no union such as null-or-array.
		if n := len(property.Types); n > 0 {
			property.Type, property.Types = property.Types[n-1], nil
		}
		if property.Type == "integer" {
			property.Minimum = new(0.0)
		}
	}
	annotations := &sdk.ToolAnnotations{
		ReadOnlyHint: t.effect == reads, IdempotentHint: t.effect == reads,
		DestructiveHint: new(t.effect == overwrites), OpenWorldHint: new(false),
	}
	spec := &sdk.Tool{Name: t.name, Description: t.description, InputSchema: schema, OutputSchema: schemaOf[Out](), Annotations: annotations}
	sdk.AddTool(server, spec, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		out, err := run(ctx, in)
		if err != nil {
			return nil, nil, err
		}
		// Left to the SDK, the result would be parsed again to be checked against
		// its own type, and every < and & spelled as an escape for the model to read.
		var encoded bytes.Buffer
		err = text.NewJSONEncoder(&encoded).Encode(out)
		return &sdk.CallToolResult{
			Content: []sdk.Content{&sdk.TextContent{Text: encoded.String()}}, StructuredContent: json.RawMessage(encoded.Bytes()),
		}, nil, err
	})
}

// withoutNulls drops the parameters that are null, which is how many models and clients leave one out.
func withoutNulls(arguments json.RawMessage) json.RawMessage {
	var values map[string]json.RawMessage
	if !bytes.Contains(arguments, []byte("null")) || json.Unmarshal(arguments, &values) != nil {
		return arguments
	}
	maps.DeleteFunc(values, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	kept, _ := json.Marshal(values) // They were JSON a moment ago.
	return kept
}

func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // As the SDK does: only a change to T can cause it.
	}
	return schema
}

// More ends every result that can be cut.
type More struct {
	Truncated  bool   `json:"truncated"`
	NextOffset int64  `json:"next_offset,omitempty"`
	Note       string `json:"note,omitempty"`
}

func moreFrom(offset int64) More {
	return More{true, offset, fmt.Sprintf("There is more: repeat the call with offset=%d.", offset)}
}

// noteUnread adds that the result lacks some files.
func (m *More) noteUnread(err error) {
	if err != nil {
		m.Note = strings.TrimSpace(fmt.Sprintf("%s Some files could not be read: %.500s", m.Note, err))
	}
}

// Window is the part of a list that a call asks for.
type Window struct {
	Limit  int `json:"limit,omitempty"`
	Offset int `json:"offset,omitempty"`
}

// page gathers the items within a window, until it is full or holds MaxResult bytes.
type page[Item any] struct {
	items             []Item
	more              More
	skip, limit       int
	passed, bytesUsed int
}

func newPage[Item any](w Window, usual int) *page[Item] {
	if w.Limit == 0 {
		w.Limit = usual
	}
	return &page[Item]{items: []Item{}, skip: min(w.Offset, math.MaxInt32), limit: min(w.Limit, maxItems)}
}

// end is how many items settle the page, and whether there is another.
func (p *page[Item]) end() int { return p.skip + p.limit + 1 }

// add offers the next item, and reports whether more are wanted.
func (p *page[Item]) add(item Item) bool {
	if p.passed++; p.passed <= p.skip {
		return true
	}
	encoded, _ := json.Marshal(item) // An item that cannot be encoded fails the call later.
	if p.bytesUsed += len(encoded); len(p.items) == p.limit || p.bytesUsed > MaxResult && len(p.items) > 0 {
		p.more = moreFrom(int64(p.passed - 1))
		return false
	}
	p.items = append(p.items, item)
	return true
}

// clip returns up to MaxResult bytes from the start of text, which lies at
// offset in something longer. It ends on a whole line if it can.
func clip(text string, offset int64) (string, More) {
	var more More
	if len(text) > MaxResult {
		end := strings.LastIndexByte(text[:MaxResult], '\n') + 1
		if end < MaxResult/2 {
			end = runeStart(text, MaxResult)
		}
		text, more = text[:end], moreFrom(offset+int64(end))
	}
	if !utf8.ValidString(text) {
		more.Note = strings.TrimSpace(more.Note + " Bytes that are not UTF-8 were replaced, so do not save this text back.")
	}
	return text, more
}

// clipFrom is clip for a text that is all at hand.
func clipFrom(text string, offset int64) (string, More, error) {
	if offset > int64(len(text)) {
		return "", More{}, fault.Usagef("offset %d is past the end, at %d", offset, len(text))
	}
	text, more := clip(text[offset:], offset)
	return text, more, nil
}

// runeStart moves i back to the start of the character that it is in.
func runeStart(text string, i int) int {
	for back := 1; back < utf8.UTFMax && i > 0 && !utf8.RuneStart(text[i]); back++ {
		i--
	}
	return i
}
