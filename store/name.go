package store

import (
	"strings"

	"skillz/internal/fault"
)

// maxNameBytes is the longest file name that common file systems take.
const maxNameBytes = 255

// Key is a file's path under the root, with forward slashes: its type, then its
// slug. Files put there by other means may have any name, at any depth.
type Key string

// NewKey checks a type and a slug that a user gave.
func NewKey(fileType, slug string) (Key, error) {
	if err := CheckName("type", fileType); err != nil {
		return "", err
	}
	if err := CheckName("slug", slug); err != nil {
		return "", err
	}
	return Key(fileType + "/" + slug), nil
}

// CheckName says which rule a type or slug breaks, if any.
func CheckName(role, name string) error {
	var rule string
	switch {
	case name == "":
		rule = "must not be empty"
	case strings.Contains(name, ".."):
		rule = "must not contain '..'"
	case strings.ContainsAny(name, `/\`):
		rule = "must not contain path separators"
	case name[0] == '.':
		rule = "must not start with '.'"
	case strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-") != "":
		rule = "may only contain [A-Za-z0-9._-]"
	case len(name) > maxNameBytes:
		rule = "must fit a file name of 255 bytes"
	default:
		return nil
	}
	return fault.Usagef("%s %.60q %s", role, name, rule)
}

// Type is the key's top folder, or "" for a file in the root itself.
func (k Key) Type() string {
	return string(k[:max(0, strings.IndexByte(string(k), '/'))])
}

// Slug is all that follows the type.
func (k Key) Slug() string { return string(k[strings.IndexByte(string(k), '/')+1:]) }

// Split returns the key of the folder, "" being the root, and the name in it.
func (k Key) Split() (folder Key, name string) {
	slash := strings.LastIndexByte(string(k), '/')
	return k[:max(0, slash)], string(k[slash+1:])
}

// Name is the key's last element.
func (k Key) Name() string {
	_, name := k.Split()
	return name
}

// Join returns the key of a name in the folder k.
func (k Key) Join(name string) Key {
	if k == "" {
		return Key(name)
	}
	return k + "/" + Key(name)
}

// Within reports whether k lies somewhere under folder.
func (k Key) Within(folder Key) bool {
	return folder == "" || len(k) > len(folder) && k[len(folder)] == '/' && k[:len(folder)] == folder
}

// Visible reports whether name is one path element that is not reserved.
// Only such names are ever opened, which keeps a key from leaving the store.
func Visible(name string) bool {
	return name != "" && name[0] != '.' && strings.IndexByte(name, '/') < 0
}
