package outline

import (
	"bytes"
	"unicode/utf8"
)

// Most of a long plan is runs of one-line items, and most of the parser's time
// goes to them. Whatever the first of a run is (an item, code, a comment), the
// rest are too. So the parser is shown those as blanks at the end of the first.

// elide returns the source to parse, and the lines that it does not show.
func elide(source []byte, lines []line) (shown []byte, elided []int) {
	text := func(i int) []byte { return source[lines[i].from:lines[i].to] }
	plain := make([]bool, len(lines))
	for i := range lines {
		plain[i] = isPlainItem(text(i))
	}
	shown, elided = bytes.Clone(source), make([]int, 0, len(lines))
	for i := 1; i+1 < len(lines); i++ {
		// An item that goes on in the next line stays.
		if plain[i-1] && plain[i] && (plain[i+1] || len(bytes.Trim(text(i+1), "\r\n")) == 0) {
			for at := lines[i].from - 1; at < lines[i].to-1; at++ {
				shown[at] = ' '
			}
			elided = append(elided, i)
		}
	}
	return shown, elided
}

// isPlainItem reports a line such as "- [ ] Text" that opens no block in its item, and no comment.
func isPlainItem(raw []byte) bool {
	content, isItem := bytes.CutPrefix(raw, []byte("- "))
	content = bytes.TrimPrefix(content, []byte("**"))
	return isItem && len(content) > 0 && (content[0] == '[' || content[0] >= utf8.RuneSelf || isASCIILetter(rune(content[0]))) &&
		!bytes.Contains(content, []byte("--"))
}
