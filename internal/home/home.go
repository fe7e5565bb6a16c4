// Package home finds the user's own files. It trusts only absolute paths, since
// any other would point into the project, whose files are not the user's own.
package home

import (
	"path/filepath"
	"runtime"
	"strings"
)

// Folder returns the home folder, or "".
func Folder(getenv func(string) string) string {
	if profile := getenv("USERPROFILE"); runtime.GOOS == "windows" && filepath.IsAbs(profile) {
		return profile
	}
	if folder := getenv("HOME"); filepath.IsAbs(folder) {
		return folder
	}
	return ""
}

// Path returns the place of a path that is relative to the home folder, or "" if that is unknown.
// Where the variable is set, its value stands for the folder moved, at the start of the path.
func Path(getenv func(string) string, path, variable, moved string) string {
	folder := Folder(getenv)
	if path == "" || folder == "" {
		return ""
	}
	if to := getenv(variable); filepath.IsAbs(to) {
		return filepath.Join(to, strings.TrimPrefix(path, moved))
	}
	return filepath.Join(folder, path)
}
