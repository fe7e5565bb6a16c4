package mcp

import (
	"bytes"
	"cmp"
	"io"
	"net/url"
	"path"
	"sort"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillz/internal/fault"
	"skillz/store"
)

const (
	storeScheme = "skillz://store/"
	// MaxResource bounds a stored file that is read as a resource, which cannot be paged.
	MaxResource  = 4 << 20
	listPageSize = 2000
)

// uncached tells clients to keep nothing: the files may change at any moment.
func uncached() sdk.Cacheable { return sdk.Cacheable{CacheScope: "private"} }

// after returns a page of sorted items and the next cursor. A cursor is the
// last name of its page, so it holds while items come and go.
func after[Item any](cursor string, items []Item, size int, name func(Item) string) ([]Item, string) {
	last := unescapePath(cursor)
	items = items[sort.Search(len(items), func(i int) bool { return name(items[i]) > last }):]
	if len(items) <= size {
		return items, ""
	}
	return items[:size], escapePath(name(items[size-1]))
}

func storeURI(key store.Key) string { return storeScheme + escapePath(string(key)) }

func escapePath(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(url.QueryEscape(name), "%2F", "/"), "+", "%20")
}

func unescapePath(escaped string) string {
	if name, err := url.PathUnescape(escaped); err == nil {
		return name
	}
	return escaped
}

func listTemplates() *sdk.ListResourceTemplatesResult {
	return &sdk.ListResourceTemplatesResult{Cacheable: uncached(), ResourceTemplates: []*sdk.ResourceTemplate{
		{Name: "file", URITemplate: storeScheme + "{type}/{slug}", Description: "A file of the store"},
	}}
}

func (s *server) listResources(cursor string) (*sdk.ListResourcesResult, error) {
	keys, err := s.names.under("")
	// The result has no place for a note, but a failure must not pass for an empty store.
	if len(keys) == 0 && err != nil {
		return nil, err
	}
	result := &sdk.ListResourcesResult{Cacheable: uncached(), Resources: []*sdk.Resource{}}
	keys, result.NextCursor = after(cursor, keys, listPageSize, func(key store.Key) string { return string(key) })
	for _, key := range keys {
		result.Resources = append(result.Resources, &sdk.Resource{URI: storeURI(key), Name: string(key)})
	}
	return result, nil
}

func (s *server) readResource(uri string) (*sdk.ReadResourceResult, error) {
	read := s.readStoreURI
	if strings.HasPrefix(uri, skillScheme) {
		read = s.readSkillURI
	}
	data, err := read(uri)
	if err != nil {
		return nil, err
	}
	// The exact bytes, which a skill's digests are of.
	contents := &sdk.ResourceContents{URI: uri, MIMEType: "application/octet-stream", Blob: data}
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		mimeType := map[string]string{".md": "text/markdown", ".json": "application/json"}[path.Ext(uri)]
		contents = &sdk.ResourceContents{URI: uri, MIMEType: cmp.Or(mimeType, "text/plain"), Text: string(data)}
	}
	return &sdk.ReadResourceResult{Cacheable: uncached(), Contents: []*sdk.ResourceContents{contents}}, nil
}

func (s *server) readStoreURI(uri string) ([]byte, error) {
	name, ok := strings.CutPrefix(uri, storeScheme)
	if !ok {
		return nil, fault.Missf("%s not found: a URI starts with %s or %s", uri, storeScheme, skillScheme)
	}
	key, err := readableKey(unescapePath(name))
	if err != nil {
		return nil, err
	}
	file, err := s.store.Open(key)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxResource+1))
	if len(data) > MaxResource {
		return nil, fault.Usagef("%s is larger than %d MiB; read it in parts with get_file", uri, MaxResource>>20)
	}
	return data, err
}

// readableKey accepts any file that a listing or a search can show. Files put in
// the store by other means may have names that a save would refuse.
func readableKey(name string) (store.Key, error) {
	for part := range strings.SplitSeq(name, "/") {
		if !store.Visible(part) {
			return "", fault.Usagef("%q is not the name of a file in the store", name)
		}
	}
	return store.Key(name), nil
}
