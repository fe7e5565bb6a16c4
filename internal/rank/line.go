package rank

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// excerptBytes is about two lines of a terminal, in English or in Chinese.
const excerptBytes = 200

// bestLine returns the number of the line whose terms weigh most, and an excerpt of it.
func (q *Query) bestLine(found findings, weights []float64) (number int, text string) {
	body := found.doc.Body
	// Where only the name matched, the first line that says something stands for the file.
	focus := len(body) - len(bytes.TrimLeft(body, " \t\r\n"))
	if focus == len(body) {
		return 1, ""
	}
	if len(q.Terms) == 0 {
		focus = max(focus, bytes.Index(body, q.phrases[0]))
	}
	best := 0.0
	for rest := found.text; len(rest) > 0; {
		line, start := lineAt(body, int(rest[0].offset))
		count := slices.IndexFunc(rest, func(o occurrence) bool { return int(o.offset) > start+len(line) })
		if count < 0 {
			count = len(rest)
		}
		weight, offset := heaviestStretch(rest[:count], weights)
		if len(q.phrases) > 0 && q.hasPhrases(line) {
			weight *= MaxTerms
		}
		if weight > best {
			best, focus = weight, offset
		}
		rest = rest[count:]
	}
	line, start := lineAt(body, focus)
	number = 1 + bytes.Count(body[:start], []byte("\n"))
	if found.doc.Lines != nil {
		number = found.doc.Lines[number-1]
	}
	return number, Excerpt(line, focus-start)
}

// heaviestStretch finds the excerpt's worth of a line whose distinct terms weigh most.
func heaviestStretch(found []occurrence, weights []float64) (best float64, offset int) {
	var counts [MaxTerms]int32
	weight, first := 0.0, 0
	for _, o := range found {
		if counts[o.term]++; counts[o.term] == 1 {
			weight += weights[o.term]
		}
		for ; o.offset-found[first].offset > excerptBytes*2/3; first++ {
			if counts[found[first].term]--; counts[found[first].term] == 0 {
				weight -= weights[found[first].term]
			}
		}
		if weight > best+1e-9 {
			best, offset = weight, int(found[first].offset)
		}
	}
	return best, offset
}

func lineAt(text []byte, offset int) (line []byte, start int) {
	start = bytes.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ = bytes.Cut(text[start:], []byte("\n"))
	return line, start
}

// Excerpt shortens a line around the byte at focus.
func Excerpt(line []byte, focus int) string {
	start := max(0, min(focus-excerptBytes/5, len(line)-excerptBytes))
	end := min(len(line), start+excerptBytes)
	for start > 0 && start < focus && !utf8.RuneStart(line[start]) {
		start++
	}
	for end < len(line) && end > focus && !utf8.RuneStart(line[end]) {
		end--
	}
	excerpt := string(bytes.TrimSpace(line[start:end]))
	if len(bytes.TrimSpace(line[:start])) > 0 {
		excerpt = "…" + excerpt
	}
	if len(bytes.TrimSpace(line[end:])) > 0 {
		excerpt += "…"
	}
	return excerpt
}
