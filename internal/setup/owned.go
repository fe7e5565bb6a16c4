package setup

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"skillz/skills"
)

// ownFile is one that setup writes whole.
type ownFile struct {
	path, content string
	mode          fs.FileMode
}

// stamped ends content with a comment that holds its hash, which tells a file
// that any version of setup wrote from one that a person wrote or has edited.
func stamped(path, content string) string {
	comment := "# %s\n"
	switch filepath.Ext(path) {
	case ".md":
		comment = "<!-- %s -->\n"
	case ".js":
		comment = "// %s\n"
	}
	return content + fmt.Sprintf(comment, fmt.Sprintf("Written by 'skillz setup', which leaves it alone once edited: %.8x", sha256.Sum256([]byte(content))))
}

func unedited(path, content string) bool {
	return content == stamped(path, content[:strings.LastIndex(strings.TrimSuffix(content, "\n"), "\n")+1])
}

func withLF(content []byte) string { return strings.ReplaceAll(string(content), "\r\n", "\n") }

// own plans to write or remove files that belong together, unless one of them is someone else's.
func (j *job) own(files ...ownFile) error {
	for _, f := range files {
		raw, current, err := readText(f.path)
		if err != nil {
			return err
		}
		if raw != nil && !unedited(f.path, withLF(current)) {
			j.notef("%s was edited, or is not from setup, so it was left alone; move it away and run setup again to get the bundled one", f.path)
			return nil
		}
	}
	for _, f := range files {
		err := j.edit(f.path, f.mode, func(current []byte) ([]byte, error) {
			switch content := stamped(f.path, f.content); {
			case j.remove:
				return nil, nil
			case content != withLF(current):
				return []byte(content), nil
			}
			return current, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *job) skills() error {
	folder, err := j.library.Folder(j.host.Name, j.user)
	if err != nil {
		return err
	}
	bundled, err := skills.FS.ReadDir(".")
	if err != nil {
		return err
	}
	for _, skill := range bundled {
		var files []ownFile
		err := fs.WalkDir(skills.FS, skill.Name(), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := skills.FS.ReadFile(name)
			f := ownFile{filepath.Join(folder, name), withLF(content), 0o666}
			if filepath.Ext(name) == ".sh" {
				f.content, f.mode = strings.Replace(f.content, "program=skillz", "program="+quotePOSIX(j.program), 1), 0o777
			}
			files = append(files, f)
			return err
		})
		if err == nil {
			err = j.own(files...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
