package mcp

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"skillz/store"
)

// names lists the store's files for page after page. It reads a folder again
// only when its stamp has moved, so a list is both cheap and of this moment.
type names struct {
	store   *store.Store
	mutex   sync.Mutex
	folders map[store.Key]folderNames
}

// folderNames is a folder's files, and its subfolders with a final slash, which
// makes them sort as the keys within them do.
type folderNames struct {
	stamp             store.Stamp
	files, subfolders []store.Key
}

func newNames(s *store.Store) *names {
	return &names{store: s, folders: map[store.Key]folderNames{}}
}

// under returns, in order, the files under a folder. With an error come those it could reach.
func (n *names) under(folder store.Key) ([]store.Key, error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	var runs [][]store.Key
	var failures error
	cursor := n.store.Cursor()
	defer cursor.Close()
	var visit func(store.Key)
	visit = func(key store.Key) {
		listed, err := n.read(cursor, key)
		failures = errors.Join(failures, n.store.Failure(key, err))
		files := listed.files
		for _, subfolder := range listed.subfolders {
			before, _ := slices.BinarySearch(files, subfolder)
			runs, files = append(runs, files[:before]), files[before:]
			visit(store.Key(strings.TrimSuffix(string(subfolder), "/")))
		}
		runs = append(runs, files)
	}
	visit(folder)
	return slices.Concat(runs...), failures
}

func (n *names) read(cursor *store.Cursor, key store.Key) (folderNames, error) {
	if known, ok := n.folders[key]; ok {
		if info, _ := cursor.Stat(key); info.Stamp() == known.stamp {
			return known, nil
		}
	}
	folder, err := n.store.OpenFolder(key)
	if err != nil {
		return folderNames{}, err
	}
	defer folder.Close()
	now := time.Now() // The file system's clock, not the caller's.
	info, err := folder.Info()
	if known, ok := n.folders[key]; err != nil || ok && known.stamp == info.Stamp() {
		return known, err
	}
	listed := folderNames{stamp: info.Stamp()}
	err = folder.List(func(name string, kind store.Kind) {
		switch kind {
		case store.File:
			listed.files = append(listed.files, key.Join(name))
		case store.Dir:
			listed.subfolders = append(listed.subfolders, key.Join(name)+"/")
		}
	})
	slices.Sort(listed.files)
	slices.Sort(listed.subfolders)
	if err == nil && info.Settled(now) {
		n.folders[key] = listed
	}
	return listed, err
}
