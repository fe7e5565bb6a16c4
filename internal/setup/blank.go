package setup

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"skillz/internal/scratch"
	"skillz/internal/setup/jsonc"
)

// isBlank reports whether settings hold nothing but the frame for hooks or servers.
func isBlank(settings []byte) bool {
	frame := strings.NewReplacer(`"version":1`, "", `"hooks":`, "", `"mcpServers":`, "", `"mcp":`, "")
	return strings.Trim(frame.Replace(strings.Join(strings.Fields(string(settings)), "")), "{},") == ""
}

// keepBlank notes a file that was blank before setup, and has a removal bring it
// back. Nothing in such a file tells it from one that setup created, which goes.
func (j *job) keepBlank(f *file, dryRun bool) {
	cache := scratch.Folder(j.Getenv)
	if cache == "" {
		return
	}
	note := filepath.Join(cache, "setup", fmt.Sprintf("%.12x", sha256.Sum256([]byte(f.path))))
	if was := scratch.Load[*string](note); was != nil && j.remove && isBlank(bytes.TrimPrefix(f.new, []byte(*was))) {
		f.new = []byte(*was)
	}
	switch {
	case dryRun:
	case f.old == nil:
		_ = os.Remove(note)
	case isBlank(f.old), jsonc.IsEmpty(f.old):
		_ = scratch.Save(note, string(f.old))
	}
}
