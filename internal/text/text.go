// Package text turns a file's bytes into the text that its author sees.
package text

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// HasBOM reports whether data starts with a UTF-8 or UTF-16 byte-order mark.
func HasBOM(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xef\xbb\xbf")) ||
		bytes.HasPrefix(data, []byte("\xff\xfe")) ||
		bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// HeadBytes is enough of a file for StartsBinary.
const HeadBytes = 1 << 10

// StartsBinary reports a NUL near the start of data, where nearly every binary file has one.
func StartsBinary(data []byte) bool {
	return !HasBOM(data) && bytes.IndexByte(data[:min(len(data), HeadBytes)], 0) >= 0
}

// Decode returns data as UTF-8 without its byte-order mark.
// Data that has none is returned as it is, uncopied.
func Decode(data []byte) []byte {
	if !HasBOM(data) {
		return data
	}
	// The decoders replace what they cannot read, so they do not fail.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return decoded
}

// NewReader is Decode for a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Continue returns addition as it must be written after a file that starts
// with head: UTF-8 added to UTF-16 would read as noise.
func Continue(head []byte, addition io.Reader) io.Reader {
	order := unicode.LittleEndian
	if bytes.HasPrefix(head, []byte("\xfe\xff")) {
		order = unicode.BigEndian
	} else if !bytes.HasPrefix(head, []byte("\xff\xfe")) {
		return addition
	}
	return transform.NewReader(NewReader(addition), unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder())
}
