package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"skillz/internal/skill"
	"skillz/internal/skill/tree"
	"skillz/internal/text"
	"skillz/store/durable"
)

const (
	// intentName is the file whose presence in a stage decides that its skills go
	// into place. It holds the state of what each is to replace.
	intentName    = "intent.json"
	intentPattern = stageName + "/*/" + intentName
	maxIntentSize = 16 << 20
)

// Resume completes, in each folder, an install that was killed with only some
// of its skills in place. Otherwise it changes nothing.
func Resume(folders []string) error {
	var failures error
	for _, folder := range folders {
		if !exists(filepath.Join(folder, stageName)) {
			continue
		}
		if intents, _ := fs.Glob(os.DirFS(folder), intentPattern); len(intents) == 0 {
			continue
		}
		s, err := openStage(folder)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("finish the install in %s: %w", folder, err))
			continue
		}
		s.close()
	}
	return failures
}

// intend records that the ready skills are to go into place, whatever becomes of this process.
func (s *stage) intend() error {
	before := map[string]string{}
	for _, name := range s.ready {
		before[name] = stateOf(filepath.Join(s.folder, name))
	}
	data, err := json.Marshal(before)
	if err != nil {
		return err
	}
	return durable.WriteFile(s.path(intentName), data, 0o666)
}

// finishIntents makes the swaps that a killed process had left. A skill that is
// no longer in its recorded state has been swapped, or edited since, and stays.
func (s *stage) finishIntents() error {
	intents, _ := fs.Glob(s.root.FS(), intentPattern) // The pattern is valid.
	for _, intent := range intents {
		killed := stage{folder: s.folder, work: filepath.Join(s.folder, path.Dir(intent))}
		var before map[string]string
		if data, err := text.ReadRegular(killed.path(intentName), maxIntentSize); err != nil || json.Unmarshal(data, &before) != nil {
			continue // No installer wrote that.
		}
		for name, state := range before {
			// The root keeps a stage that came with a clone from reaching out of the folder.
			_, err := s.root.Lstat(path.Join(path.Dir(intent), "new", name))
			if err != nil || checkFolderName(name) != nil || stateOf(filepath.Join(s.folder, name)) != state {
				continue
			}
			if err := killed.swap(name); err != nil {
				return err
			}
		}
		if err := durable.SyncFolder(s.root); err != nil {
			return err
		}
	}
	return nil
}

// stateOf identifies a skill's files and origin. It is empty when nothing is at dir.
func stateOf(dir string) string {
	if !exists(dir) {
		return ""
	}
	files, _ := tree.Scan(dir, "") // What cannot be read is replaced only by force.
	origin, _ := skill.ReadOrigin(dir)
	return fmt.Sprint(files.Digest(), origin)
}
