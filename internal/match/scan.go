package match

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"sync"

	"skillz/internal/text"
)

const (
	// blockBytes fits the processor's cache, so each pass after the read is nearly free.
	blockBytes = 128 << 10
	// firstBytes is all of most notes, and all that is read of one that starts as binary.
	firstBytes = 16 << 10
	// heldBytes is how much a batch holds before it is handed on.
	heldBytes = 256 << 10
)

// Line is a matching line, or one near it.
type Line struct {
	File    int // As given to Scan.
	Number  int
	Text    []byte
	Context bool
}

// Batch collects lines from one file after another.
type Batch struct {
	Lines []Line
	arena []byte
	size  int
}

// Reset empties the batch, whose lines must no longer be in use.
func (b *Batch) Reset() { b.Lines, b.arena, b.size = b.Lines[:0], b.arena[:0], 0 }

func (b *Batch) add(line Line) {
	if len(line.Text) > cap(b.arena)-len(b.arena) {
		b.arena = make([]byte, 0, max(len(line.Text), min(2*cap(b.arena)+1024, heldBytes)))
	}
	b.arena = append(b.arena, line.Text...)
	line.Text = b.arena[len(b.arena)-len(line.Text):]
	b.hold(line)
}

// hold adds a line whose text will stay as it is.
func (b *Batch) hold(line Line) {
	b.Lines = append(b.Lines, line)
	b.size += len(line.Text) + 64
}

// Scanner reads files block by block, so its memory follows the longest line,
// and neither the size of a file nor the number of hits.
type Scanner struct {
	*Matcher
	// Context is how many lines to give before and after each match.
	Context int
	// MaxPerFile stops a file after that many matches, unless it is 0.
	MaxPerFile int
	// Batch receives the lines.
	Batch *Batch
	// Flush is called when Batch is full, to replace or reset it. False stops the scan.
	Flush func() bool
}

// ErrStopped is what Scan returns once Flush has returned false.
var ErrStopped = errors.New("scan stopped")

// pass is the progress through one file. Offsets are into the buffer.
type pass struct {
	*Scanner
	buffer  []byte
	file    int
	counted int // The line that starts here has the number below.
	number  int
	given   int // Lines before here are given, or passed over for good.
	trail   int // Lines of context still due after a match.
	matches int
}

// Content is a file to scan.
type Content interface {
	io.ReaderAt
	Size() (int64, error)
}

// Scan adds a file's lines to the batch. A file with a NUL anywhere has none.
func (s *Scanner) Scan(file int, content Content) error {
	buffer := scratches.Get().(*scratch)
	defer scratches.Put(buffer)
	p := pass{Scanner: s, buffer: buffer[:], file: file, number: 1}
	n, err := content.ReadAt(buffer[:firstBytes], 0)
	if text.StartsBinary(buffer[:n]) {
		return nil
	}
	if err == nil {
		n, err = content.ReadAt(buffer[firstBytes:], firstBytes)
		n += firstBytes
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case text.HasBOM(buffer[:n]):
		decoded := func() io.Reader { return text.NewReader(io.NewSectionReader(content, 0, math.MaxInt64)) }
		if binary, err := hasNUL(decoded(), buffer[:]); binary || err != nil {
			return err
		}
		return p.stream(decoded())
	case err == nil:
		return p.scanLong(content)
	}
	before := len(s.Batch.Lines)
	if p.search(buffer[:n], 0); len(s.Batch.Lines) > before && bytes.IndexByte(buffer[:n], 0) >= 0 {
		s.Batch.Lines = s.Batch.Lines[:before]
	}
	return s.flushIfFull()
}

// scratch has room for blockBytes and the end of their last line.
type scratch [blockBytes + overhang]byte

// scratches outlive a search, for a watcher's next one: making them anew took longer than reading into them.
var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *Scanner) flushIfFull() error {
	if s.Batch.size > heldBytes && !s.Flush() {
		return ErrStopped
	}
	return nil
}

// stream searches text that starts with line p.number.
func (p *pass) stream(text io.Reader) error {
	p.counted, p.given, p.trail = 0, 0, 0
	for searched, filled := 0, 0; ; {
		n, err := io.ReadFull(text, p.buffer[filled:])
		last := err != nil
		if last && ignoreEOF(err) != nil {
			return err
		}
		filled += n
		end := filled
		if !last {
			end = searched + lastLineStart(p.buffer[searched:filled])
		}
		p.search(p.buffer[:end], searched)
		if err := p.flushIfFull(); err != nil || last || p.isSated() && p.trail == 0 {
			return err
		}
		dropped := p.drop(end, filled)
		searched, filled = end-dropped, filled-dropped
	}
}

func (p *pass) isSated() bool { return p.MaxPerFile > 0 && p.matches == p.MaxPerFile }

// search gives the matches in the whole lines of block from an offset on, with their context.
func (p *pass) search(block []byte, from int) {
	for start, end := range p.lines(block[from:]) {
		if p.isSated() {
			break
		}
		start, end = from+start, from+end
		if p.Context > 0 {
			p.giveTrail(block, start)
			for p.given = p.contextStart(block, start); p.given < start; {
				p.give(block, p.given, lineEnd(block, p.given), true)
			}
		}
		p.give(block, start, end, false)
		p.matches, p.trail = p.matches+1, p.Context
	}
	p.giveTrail(block, len(block))
}

func (p *pass) giveTrail(block []byte, until int) {
	for ; p.trail > 0 && p.given < until; p.trail-- {
		p.give(block, p.given, lineEnd(block, p.given), true)
	}
}

func (p *pass) contextStart(block []byte, start int) int {
	for i := 0; i < p.Context && start > p.given; i++ {
		start = lastLineStart(block[:start-1])
	}
	return start
}

func (p *pass) give(block []byte, start, end int, context bool) {
	p.countTo(start)
	p.Batch.add(Line{File: p.file, Number: p.number, Text: block[start:end], Context: context})
	p.given = end + 1
	p.counted, p.number = p.given, p.number+1
}

func (p *pass) countTo(offset int) {
	if offset > p.counted {
		p.number += bytes.Count(p.buffer[p.counted:offset], []byte{'\n'})
		p.counted = offset
	}
}

// drop makes room in the buffer. It keeps the unfinished line and what may yet be context.
func (p *pass) drop(end, filled int) int {
	keep := p.contextStart(p.buffer, end)
	p.countTo(keep)
	p.counted, p.given = 0, 0
	if copy(p.buffer, p.buffer[keep:filled]) > len(p.buffer)/2 {
		p.buffer = slices.Grow(p.buffer, len(p.buffer))[:2*len(p.buffer)]
	}
	return keep
}

func hasNUL(text io.Reader, buffer []byte) (bool, error) {
	for {
		n, err := text.Read(buffer)
		if bytes.IndexByte(buffer[:n], 0) >= 0 {
			return true, nil
		}
		if err != nil {
			return false, ignoreEOF(err)
		}
	}
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}
