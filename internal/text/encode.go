package text

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// EncodeLike returns edited, a change to the decoded text of original, in
// original's encoding. It fails when that would alter bytes that the edit did not.
func EncodeLike(original, edited []byte) ([]byte, error) {
	if !HasBOM(original) {
		return edited, nil
	}
	order := unicode.LittleEndian
	switch original[0] {
	case 0xef:
		return append(original[:3:3], edited...), nil
	case 0xfe:
		order = unicode.BigEndian
	}
	encoder := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder()
	if same, err := encoder.Bytes(Decode(original)); err != nil || !bytes.Equal(same, original[2:]) {
		return nil, errors.New("it is not valid UTF-16; save it as UTF-8")
	}
	encoded, err := encoder.Bytes(edited)
	return append(original[:2:2], encoded...), err
}

// LineEnding returns what ends the first line of decoded text: "\r\n", or else "\n".
func LineEnding(decoded []byte) string {
	if i := bytes.IndexByte(decoded, '\n'); i > 0 && decoded[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// Clip shortens s to at most n characters, the last of which is then an ellipsis.
func Clip(s string, n int) string {
	for i := range s {
		if n--; n <= 0 {
			if _, size := utf8.DecodeRuneInString(s[i:]); i+size < len(s) {
				return s[:i] + "…"
			}
			break
		}
	}
	return s
}
