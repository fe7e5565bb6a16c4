package transcript

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"strings"

	"skillz/internal/text"
)

// maxRecordSize is above any message; what is longer is an image or a tool's output, and is skipped.
const maxRecordSize = 16 << 20

// fileSession returns the session in a file of JSON Lines.
func fileSession(host, path string, info fs.FileInfo, parse func([]byte) entry) session {
	return session{
		host: host, id: strings.TrimSuffix(info.Name(), ".jsonl"), modified: info.ModTime(), parse: parse,
		records: func(from int, yield func(int, []byte) bool) error { return readLines(path, from, yield) },
	}
}

func readLines(path string, from int, yield func(number int, line []byte) bool) error {
	file, _, err := text.OpenRegular(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(text.NewReader(file), 64<<10)
	var line []byte
	for number := 1; ; {
		part, err := reader.ReadSlice('\n')
		if number >= from && len(line) <= maxRecordSize {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > 0 && len(line) <= maxRecordSize && !yield(number, line) || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		line, number = line[:0], number+1
	}
}

// firstOf decodes the first lines of a file in turn, and returns the first value that is wanted.
func firstOf[T any](path string, wanted func(T) bool) (found T) {
	const lines = 50
	_ = readLines(path, 1, func(number int, line []byte) bool { // A file that cannot be read is not this project's.
		var value T
		if _ = json.Unmarshal(line, &value); wanted(value) {
			found = value
			return false
		}
		return number < lines
	})
	return found
}
