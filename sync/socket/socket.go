// Package socket reaches the Unix socket on which a store's watcher listens.
// The relay uses it before most packages have started, so it keeps to the
// relay's few imports.
package socket

import (
	"os"
	"time"
)

// The socket is <root>/.index/Folder/Name.
const (
	Folder = "watch"
	Name   = "socket"
)

// The first byte of a request says what it asks for.
const (
	// Barrier is answered once the watcher has seen every change made before it.
	Barrier = 'B'
	// Sweep says that the index is not the one that the watcher last wrote.
	Sweep = 'S'
	// Search is followed by a search for the watcher to run.
	Search = 'R'
)

// Ask sends a whole request to the watcher of the store at root, and returns the
// answer to read and close. A read fails if the watcher is silent for patience.
func Ask(root string, request []byte, patience time.Duration) (*os.File, error) {
	return ask(root, request, patience)
}
