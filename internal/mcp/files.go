package mcp

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"time"

	"skillz/internal/fault"
	"skillz/internal/text"
	"skillz/store"
)

func (s *server) addFileTools() {
	addTool(s.sdk, tool{name: "save_file", effect: overwrites,
		description: "Save a working file as type/slug, replacing any that is there."}, s.saveFile)
	addTool(s.sdk, tool{name: "get_file", effect: reads, description: "Read a saved file."}, s.getFile)
	addTool(s.sdk, tool{name: "list_files", effect: reads, description: "List the saved files by name."}, s.listFiles)
	addTool(s.sdk, tool{name: "search_files", effect: reads, description: "Search the names and text of the saved files.",
		choices: map[string][]any{"mode": {literalMode, regexMode, rankMode}}}, s.searchFiles)
}

type saveFileInput struct {
	Type    string `json:"type" jsonschema:"a folder, such as note, draft or log"`
	Slug    string `json:"slug" jsonschema:"a file name of A-Z a-z 0-9 . _ -"`
	Content string `json:"content"`
	Append  bool   `json:"append,omitempty"`
	New     bool   `json:"new,omitempty" jsonschema:"save only if there is no such file"`
	IfMatch string `json:"if_match,omitempty" jsonschema:"save only if the file still has this sha256"`
}

type savedFile struct {
	Path string `json:"path"`
	URI  string `json:"uri"`
}

func (s *server) saveFile(ctx context.Context, in saveFileInput) (savedFile, error) {
	key, err := store.NewKey(in.Type, in.Slug)
	if err != nil {
		return savedFile{}, err
	}
	err = s.index.Save(ctx, key, strings.NewReader(in.Content), store.SaveOptions{Append: in.Append, New: in.New, IfMatch: in.IfMatch})
	return savedFile{s.store.Path(key), storeURI(key)}, err
}

type getFileInput struct {
	Type   string `json:"type"`
	Slug   string `json:"slug"`
	Line   int    `json:"line,omitempty" jsonschema:"start at this line"`
	Offset int64  `json:"offset,omitempty" jsonschema:"start at this byte instead"`
}

type fileText struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	// SHA256 is of the whole file. It comes with the first part only.
	SHA256 string `json:"sha256,omitempty"`
	More
}

func (s *server) getFile(_ context.Context, in getFileInput) (fileText, error) {
	name := in.Slug
	if in.Type != "" {
		name = in.Type + "/" + in.Slug
	}
	key, err := readableKey(name)
	if err != nil {
		return fileText{}, err
	}
	file, err := s.store.Open(key)
	if err != nil {
		return fileText{}, err
	}
	defer file.Close()
	hash := sha256.New()
	content := bufio.NewReader(text.NewReader(io.TeeReader(file, hash)))
	offset, err := skipTo(content, in.Line, in.Offset)
	if errors.Is(err, io.EOF) {
		return fileText{}, fault.Usagef("%s ends before that, at byte %d", key, offset)
	} else if err != nil {
		return fileText{}, err
	}
	data, err := io.ReadAll(io.LimitReader(content, MaxResult+1))
	out := fileText{Path: s.store.Path(key)}
	out.Content, out.More = clip(string(data), offset)
	if strings.Contains(out.Content, "\x00") {
		return fileText{}, fault.Usagef("%s is binary; read the resource %s", key, storeURI(key))
	}
	if offset == 0 && err == nil {
		_, err = io.Copy(hash, file)
		out.SHA256 = hex.EncodeToString(hash.Sum(nil))
	}
	return out, err
}

// skipTo reads up to the offset, or without one up to the line, and returns how far that is.
func skipTo(content *bufio.Reader, line int, offset int64) (int64, error) {
	if offset > 0 {
		return io.CopyN(io.Discard, content, offset)
	}
	for line > 1 {
		chunk, err := content.ReadSlice('\n')
		if offset += int64(len(chunk)); err == nil {
			line--
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return offset, err
		}
	}
	return offset, nil
}

type listFilesInput struct {
	Type string `json:"type,omitempty"`
	Window
}

type listedFile struct {
	Type    string `json:"type"`
	Slug    string `json:"slug"`
	Size    int64  `json:"size"`
	ModTime string `json:"mtime"`
}

type fileList struct {
	Root  string       `json:"root"`
	Files []listedFile `json:"files"`
	Total int          `json:"total"`
	More
}

func (s *server) listFiles(_ context.Context, in listFilesInput) (fileList, error) {
	if in.Type != "" {
		if err := store.CheckName("type", in.Type); err != nil {
			return fileList{}, err
		}
	}
	all, listErr := s.names.under(store.Key(in.Type))
	if len(all) == 0 && listErr != nil {
		return fileList{}, listErr
	}
	found := newPage[listedFile](in.Window, 100)
	found.passed = min(len(all), found.skip)
	keys := all[found.passed:min(len(all), found.end())]
	infos, err := s.store.StatAll(keys)
	for i, info := range infos {
		if !found.add(listedFile{keys[i].Type(), keys[i].Slug(), info.Size, info.ModTime().Format(time.RFC3339)}) {
			break
		}
	}
	found.more.noteUnread(errors.Join(listErr, err))
	return fileList{s.store.Root(), found.items, len(all), found.more}, nil
}
