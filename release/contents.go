package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"skillz/internal/cli"
)

// file is one entry of an archive.
type file struct {
	name string
	data []byte
	mode fs.FileMode
}

// skillz runs the command line within this process, whatever the target is.
func skillz(args ...string) ([]byte, error) {
	var out bytes.Buffer
	env := cli.Env{Stdout: &out, Stderr: os.Stderr, Getenv: os.Getenv, Environ: os.Environ, Getwd: os.Getwd, Now: time.Now}
	if code := cli.Run(context.Background(), args, env); code != 0 {
		return nil, fmt.Errorf("skillz %s: exit status %d", strings.Join(args, " "), code)
	}
	return out.Bytes(), nil
}

// sharedFiles returns what every archive holds: licence, manual, man pages and completions.
func (r release) sharedFiles() ([]file, error) {
	var files []file
	readmes, _ := filepath.Glob("README*.md") // The patterns are valid.
	docs, _ := filepath.Glob("docs/*.md")
	for _, path := range slices.Concat([]string{"LICENSE"}, readmes, docs) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{filepath.ToSlash(path), data, 0o644})
	}
	for name, page := range cli.ManPages(r.version, r.stamp.Format(time.DateOnly)) {
		files = append(files, file{"man/" + name, []byte(page), 0o644})
	}
	for shell, name := range map[string]string{"bash": "skillz.bash", "zsh": "_skillz", "fish": "skillz.fish", "powershell": "skillz.ps1"} {
		script, err := skillz("completion", shell)
		if err != nil {
			return nil, err
		}
		files = append(files, file{"completions/" + name, script, 0o644})
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return files, nil
}

// thirdPartyLicenses gathers the notices of Go and of the modules that are linked in.
func thirdPartyLicenses(env []string) ([]byte, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{end}}"
	listed, err := goTool(env, "list", "-deps", "-f", format, "./cmd/skillz")
	if err != nil {
		return nil, err
	}
	root, err := goTool(nil, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	for _, module := range slices.Compact(slices.Sorted(strings.Lines(string(listed) + "Go\t" + string(root)))) {
		name, dir, _ := strings.Cut(strings.TrimSpace(module), "\t")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if upper := strings.ToUpper(entry.Name()); entry.IsDir() ||
				!strings.Contains(upper, "LICENSE") && !strings.HasPrefix(upper, "COPYING") && !strings.HasPrefix(upper, "NOTICE") {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&out, "== %s: %s\n\n%s\n", name, entry.Name(), text)
		}
	}
	return out.Bytes(), nil
}
