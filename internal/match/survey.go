package match

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"skillz/internal/parallel"
)

// All cores first survey a long file, for no line may be given
// until the whole is known to have no NUL. The survey keeps the lines that it finds
// while they fit, and the other blocks with a match are read again.

// overhang is how far past its block a survey looks for the end of the last line.
const overhang = 4 << 10

const (
	// keptBytes bounds the lines that a survey keeps.
	keptBytes = 8 << 20
	// blocksAgain is how many blocks all cores read again at a time.
	blocksAgain = 32
)

// survey describes one block. Its lines are those that follow its newlines, and the file's first.
type survey struct {
	start    int64 // Of its first line, if it has any.
	newlines int
	// kept are its matching lines, whose bytes are in text, unless it is wanted for a second reading.
	kept   []keptLine
	text   []byte
	wanted bool
	// settled means that another survey would tell no more.
	settled bool
}

// keptLine is numbered from 0 in its block.
type keptLine struct{ number, start, end int32 }

func (p *pass) scanLong(content Content) error {
	size, err := content.Size()
	if err != nil {
		return err
	}
	blocks := make([]survey, (size+blockBytes-1)/blockBytes)
	keeps := p.Context == 0 && p.MaxPerFile == 0
	if err := p.survey(content, size, blocks, 0, len(blocks), keeps); err != nil {
		return ignoreBinary(err)
	}
	widen(blocks, p.Context)
	extendsRun := func(block survey) bool { return block.newlines == 0 || block.wanted && (block.settled || !keeps) }
	// The block after a run has the start of the next line, and so the run's end.
	for i, newlines := 0, 0; i < len(blocks) && err == nil && !p.isSated(); {
		if keeps && !blocks[i].settled {
			if err := p.survey(content, size, blocks, i, min(i+blocksAgain, len(blocks)), true); err != nil {
				return ignoreBinary(err)
			}
		}
		first := i
		p.number = min(i, 1) + 1 + newlines
		for ; i < len(blocks) && (i == first || blocks[first].wanted && extendsRun(blocks[i])); i++ {
			newlines += blocks[i].newlines
		}
		end := size
		if i < len(blocks) {
			end = blocks[i].start
		}
		if start := blocks[first].start; blocks[first].wanted {
			err = p.stream(io.NewSectionReader(content, start, end-start))
		} else {
			err = p.giveKept(&blocks[first])
		}
	}
	return err
}

func (p *pass) giveKept(block *survey) error {
	start := int32(0)
	for _, line := range block.kept {
		end := start + line.end - line.start
		p.Batch.hold(Line{File: p.file, Number: p.number + int(line.number), Text: block.text[start:end]})
		start = end
	}
	block.kept, block.text = nil, nil
	return p.flushIfFull()
}

// survey fills in those of a range of blocks that are not settled.
func (s *Scanner) survey(content Content, size int64, blocks []survey, first, end int, keeps bool) error {
	matchers := sync.Pool{New: func() any { return s.pattern.NewMatcher() }}
	matchers.Put(s.Matcher)
	var room atomic.Int64
	if keeps {
		room.Store(keptBytes)
	}
	var failure atomic.Pointer[error]
	parallel.Spans(end-first, 4, func(from, to int) {
		m := matchers.Get().(*Matcher)
		defer matchers.Put(m)
		for i := first + from; i < first+to && failure.Load() == nil; i++ {
			if block := &blocks[i]; !block.settled {
				if err := m.surveyBlock(block, content, int64(i)*blockBytes, size, &room); err != nil {
					failure.Store(&err)
				}
			}
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

var errBinary = errors.New("binary file")

func ignoreBinary(err error) error {
	if errors.Is(err, errBinary) {
		return nil
	}
	return err
}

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
	*block = survey{settled: true}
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
	m.kept = m.kept[:0]
	number, counted, size := 0, 0, 0
	for start, end := range m.lines(text) {
		if b.wanted = room.Load() <= 0; b.wanted {
			b.settled = false
			return
		}
		if start > counted {
			number += bytes.Count(text[counted:start], []byte{'\n'})
		}
		m.kept = append(m.kept, keptLine{int32(number), int32(start), int32(end)})
		number, counted, size = number+1, end+1, size+end-start
	}
	b.kept, b.text = slices.Clone(m.kept), make([]byte, 0, size)
	for _, line := range b.kept {
		b.text = append(b.text, text[line.start:line.end]...)
	}
	room.Add(-int64(size + 12*len(b.kept)))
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
