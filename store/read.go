package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"skillz/internal/fault"
	"skillz/internal/text"
)

// Lines is a range of lines, from 1, both ends included. The zero value is a file's exact bytes.
type Lines struct {
	First, Last int
}

// ParseLines reads A:B, A:, :B or A.
func ParseLines(spec string) (Lines, error) {
	first, last, isRange := strings.Cut(spec, ":")
	if !isRange {
		last = first
	}
	lines := Lines{1, math.MaxInt}
	var firstErr, lastErr error
	if first != "" || !isRange {
		lines.First, firstErr = strconv.Atoi(first)
	}
	if last != "" {
		lines.Last, lastErr = strconv.Atoi(last)
	}
	if firstErr != nil || lastErr != nil || lines.First < 1 || lines.Last < lines.First {
		return Lines{}, fault.Usagef("lines %.40q must be A:B, with 1 <= A <= B; either may be left out", spec)
	}
	return lines, nil
}

// Copy writes the range of a file's content. Lines are counted as a search counts them.
func (l Lines) Copy(to io.Writer, content io.Reader) error {
	if l == (Lines{}) {
		_, err := io.Copy(to, content)
		return err
	}
	from, out := bufio.NewReaderSize(text.NewReader(content), 64<<10), bufio.NewWriterSize(to, 64<<10)
	for number := 1; number <= l.Last; {
		piece, err := from.ReadSlice('\n')
		if number >= l.First {
			if _, err := out.Write(piece); err != nil {
				return err
			}
		}
		switch {
		case err == nil:
			number++
		case errors.Is(err, io.EOF):
			return out.Flush()
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
	return out.Flush()
}

// Document is a file as JSON shows it.
type Document struct {
	Entry
	// SHA256 is of the whole file, even where the content is some lines.
	SHA256 string `json:"sha256"`
	// Content is nil, and Base64 holds the bytes, where they are not UTF-8.
	Content *string `json:"content,omitempty"`
	Base64  []byte  `json:"content_base64,omitempty"`
}

// Document reads some lines of a file, or all of it.
func (s *Store) Document(key Key, lines Lines) (Document, error) {
	file, err := s.Open(key)
	if err != nil {
		return Document{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	var content bytes.Buffer
	hash := sha256.New()
	if err == nil {
		err = lines.Copy(&content, io.TeeReader(file, hash))
	}
	if err == nil {
		_, err = io.Copy(hash, file)
	}
	if err != nil {
		return Document{}, s.describe("read", key, err)
	}
	document := Document{Entry: s.Entry(key, info.Size(), info.ModTime()), SHA256: hex.EncodeToString(hash.Sum(nil))}
	if utf8.Valid(content.Bytes()) {
		document.Content = new(content.String())
	} else {
		document.Base64 = content.Bytes()
	}
	return document, nil
}
