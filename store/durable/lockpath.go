package durable

import (
	"fmt"
	"os"
)

// LockPath is Lock for a folder that is not open yet.
func LockPath(path string) (unlock func(), err error) {
	dir, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	release, err := Lock(dir)
	if err != nil {
		_ = dir.Close()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() {
		release()
		_ = dir.Close()
	}, nil
}
