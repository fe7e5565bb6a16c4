package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// nfpm is run at a version of its own, which keeps its many modules out of go.mod.
const nfpm = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0"

type nfpmConfig struct {
	Name        string        `json:"name"`
	Arch        string        `json:"arch"`
	Version     string        `json:"version"`
	Section     string        `json:"section"`
	Maintainer  string        `json:"maintainer"`
	Description string        `json:"description"`
	License     string        `json:"license"`
	Suggests    []string      `json:"suggests"`
	ModTime     time.Time     `json:"mtime"`
	Contents    []nfpmContent `json:"contents"`
}

type nfpmContent struct {
	Source      string `json:"src"`
	Destination string `json:"dst"`
	Info        struct {
		Mode uint32 `json:"mode"`
	} `json:"file_info"`
}

// debian packages an archive's files, each where Debian keeps its kind.
func (r release) debian(path, arch string, files []file) error {
	config := nfpmConfig{
		Name: "skillz", Arch: arch, Version: r.version, Section: "devel", Maintainer: "The skillz authors", License: "MIT",
		Description: "Working memory of AI coding agents\nA searchable file store, planning with files, and a runtime for skills.",
		Suggests:    []string{"git"}, ModTime: r.stamp,
	}
	for i, f := range files {
		content := nfpmContent{Source: filepath.Join(r.scratch, strconv.Itoa(i)), Destination: debianPath(f.name)}
		content.Info.Mode = uint32(f.mode)
		if strings.HasSuffix(content.Destination, ".gz") {
			f.data = gzipped(f.data)
		}
		if err := os.WriteFile(content.Source, f.data, 0o666); err != nil {
			return err
		}
		if content.Destination != "" {
			config.Contents = append(config.Contents, content)
		}
	}
	data, err := json.Marshal(config) // JSON is YAML.
	if err != nil {
		return err
	}
	configPath := filepath.Join(r.scratch, "nfpm.yaml")
	if err := os.WriteFile(configPath, data, 0o666); err != nil {
		return err
	}
	_, err = goTool([]string{"CGO_ENABLED=0"}, "run", nfpm, "package", "--packager", "deb", "--config", configPath, "--target", path)
	return err
}

// debianPath returns where a file is installed, or "" if it is not.
func debianPath(name string) string {
	switch name {
	case "skillz":
		return "/usr/bin/skillz"
	case "LICENSE":
		return "/usr/share/doc/skillz/copyright"
	case "completions/skillz.bash":
		return "/usr/share/bash-completion/completions/skillz"
	case "completions/_skillz":
		return "/usr/share/zsh/vendor-completions/_skillz"
	case "completions/skillz.fish":
		return "/usr/share/fish/vendor_completions.d/skillz.fish"
	case "completions/skillz.ps1":
		return ""
	}
	if page, ok := strings.CutPrefix(name, "man/"); ok {
		return "/usr/share/man/man1/" + page + ".gz"
	}
	return "/usr/share/doc/skillz/" + name
}
