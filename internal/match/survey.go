package match

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"skillz/internal/parallel"
)

// All cores first survey a long file, for no line may be given
// until the whole is known to have no NUL. The survey keeps the lines that it finds
// while they are few, and the other blocks with a match are read again.

// overhang is how far past its block a survey looks for the end of the last line.
const overhang = 4 << 10

// keptBytes bounds the lines that a survey keeps.
const keptBytes = 8 << 20

// survey describes one block. Its lines are those that follow its newlines, and the file's first.
type survey struct {
	start    int64 // Of its first line, if it has any.
	newlines int
	// kept are its matching lines, numbered from 0, unless it is wanted for a second reading.
	kept   []Line
	wanted bool
}

func (p *pass) scanLong(content Content) error {
	size, err := content.Size()
	if err != nil {
		return err
	}
	blocks, err := p.survey(content, size)
	widen(blocks, p.Context)
	// The block after a run has the start of the next line, and so the run's end.
	for i, newlines := 0, 0; i < len(blocks) && err == nil && !p.isSated(); {
		first := i
		p.number = min(i, 1) + 1 + newlines
		for ; i < len(blocks) && (i == first || blocks[first].wanted && (blocks[i].wanted || blocks[i].newlines == 0)); i++ {
			newlines += blocks[i].newlines
		}
		end := size
		if i < len(blocks) {
			end = blocks[i].start
		}
		if start := blocks[first].start; blocks[first].wanted {
			err = p.stream(io.NewSectionReader(content, start, end-start))
		} else {
			err = p.giveKept(blocks[first].kept)
		}
	}
	return err
}

func (p *pass) giveKept(lines []Line) error {
	for i := 0; i < len(lines) && !p.isSated(); i, p.matches = i+1, p.matches+1 {
		p.Batch.add(Line{File: p.file, Number: p.number + lines[i].Number, Text: lines[i].Text})
	}
	return p.flushIfFull()
}

// survey returns no blocks for a binary file.
func (s *Scanner) survey(content Content, size int64) ([]survey, error) {
	blocks := make([]survey, (size+blockBytes-1)/blockBytes)
	matchers := sync.Pool{New: func() any { return s.pattern.NewMatcher() }}
	matchers.Put(s.Matcher)
	var room atomic.Int64
	if s.Context == 0 && s.MaxPerFile == 0 {
		room.Store(keptBytes)
	}
	var failure atomic.Pointer[error]
	parallel.Spans(len(blocks), 16, func(from, to int) {
		m := matchers.Get().(*Matcher)
		defer matchers.Put(m)
		for i := from; i < to && failure.Load() == nil; i++ {
			if err := m.surveyBlock(&blocks[i], content, int64(i)*blockBytes, size, &room); err != nil {
				failure.Store(&err)
			}
		}
	})
	if err := failure.Load(); err != nil {
		if errors.Is(*err, errBinary) {
			return nil, nil
		}
		return nil, *err
	}
	return blocks, nil
}

var errBinary = errors.New("binary file")

func (m *Matcher) surveyBlock(block *survey, content Content, offset, size int64, room *atomic.Int64) error {
	buffer := scratches.Get().(*scratch)
	defer scratches.Put(buffer)
	n, err := content.ReadAt(buffer[:min(blockBytes+overhang, size-offset)], offset)
	if err := ignoreEOF(err); err != nil {
		return err
	}
	text, own := buffer[:n], buffer[:min(n, blockBytes)]
	if bytes.IndexByte(own, 0) >= 0 {
		return errBinary
	}
	start := 0
	if block.newlines = bytes.Count(own, []byte{'\n'}); offset > 0 {
		if block.newlines == 0 {
			return nil
		}
		start = bytes.IndexByte(own, '\n') + 1
	}
	block.start = offset + int64(start)
	end := lineEnd(text, len(own))
	// A last line that runs on past the overhang is left to the second reading.
	if block.wanted = end == blockBytes+overhang; !block.wanted {
		block.keep(m, text[start:min(end+1, n)], room)
	}
	return nil
}

func (b *survey) keep(m *Matcher, text []byte, room *atomic.Int64) {
	var lines Batch
	number, counted := 0, 0
	for start, end := range m.lines(text) {
		if b.wanted = int64(lines.size) >= room.Load(); b.wanted {
			return
		}
		number, counted = number+bytes.Count(text[counted:start], []byte{'\n'}), start
		lines.add(Line{Number: number, Text: text[start:end]})
	}
	b.kept = lines.Lines
	room.Add(-int64(lines.size))
}

// widen also wants the blocks that may hold context.
func widen(blocks []survey, context int) {
	for _, step := range []int{1, -1} {
		due := 0
		for n := range blocks {
			block := &blocks[n]
			if step < 0 {
				block = &blocks[len(blocks)-1-n]
			}
			if block.wanted {
				due = context
			} else if due > 0 {
				block.wanted, due = block.newlines > 0 || block == &blocks[0], due-block.newlines
			}
		}
	}
}
