// Command release builds the archives and Debian packages, from the root of the checkout:
//
//	go run ./release -version 1.2.3
//
// The same commit, version and Go toolchain give the same bytes.
package main

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

// release is one run of the command.
type release struct {
	version, out, scratch string
	// stamp is the time of every file.
	stamp time.Time
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	var r release
	flag.StringVar(&r.version, "version", "", "the version (default: that of a build from source)")
	flag.StringVar(&r.out, "out", "dist", "the folder to write to")
	targets := flag.String("targets", allTargets, "the systems to build for")
	flag.Parse()
	if err := r.run(strings.Split(*targets, ",")); err != nil {
		log.Fatal(err)
	}
}

func (r release) run(targets []string) (err error) {
	if r.scratch, err = os.MkdirTemp("", "skillz-release"); err != nil {
		return err
	}
	defer os.RemoveAll(r.scratch)
	if err := os.MkdirAll(r.out, 0o777); err != nil {
		return err
	}
	own, err := skillz("--version")
	if err != nil {
		return err
	}
	r.version = strings.TrimPrefix(cmp.Or(r.version, strings.Fields(string(own))[1]), "v")
	r.stamp = sourceDate()
	shared, err := r.sharedFiles()
	if err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range targets {
		built, err := r.build(target, shared)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		for _, path := range built {
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), filepath.Base(path))
			fmt.Println(path)
		}
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), []byte(sums.String()), 0o666)
}

// sourceDate is $SOURCE_DATE_EPOCH, else the time of the last commit, else now.
func sourceDate() time.Time {
	committed, _ := exec.Command("git", "log", "-1", "--format=%ct").Output()
	seconds, err := strconv.ParseInt(cmp.Or(os.Getenv("SOURCE_DATE_EPOCH"), strings.TrimSpace(string(committed))), 10, 64)
	if err != nil {
		seconds = time.Now().Unix()
	}
	return time.Unix(seconds, 0).UTC()
}

// build makes one target's packages, and returns their paths.
func (r release) build(target string, shared []file) ([]string, error) {
	system, arch, _ := strings.Cut(target, "/")
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}
	program, archive, extension := "skillz", tarball, ".tar.gz"
	if system == "windows" {
		program, archive, extension = "skillz.exe", zipFile, ".zip"
	}
	binary := filepath.Join(r.scratch, program)
	_, err := goTool(env, "build", "-trimpath", "-ldflags=-s -w -X skillz/internal/cli.version="+r.version, "-o", binary, "./cmd/skillz")
	if err != nil {
		return nil, err
	}
	code, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	notices, err := thirdPartyLicenses(env)
	if err != nil {
		return nil, err
	}
	files := append([]file{{program, code, 0o755}, {"THIRD_PARTY_LICENSES", notices, 0o644}}, shared...)
	name := fmt.Sprintf("skillz_%s_%s_%s", r.version, system, arch)
	data, err := archive(name, files, r.stamp)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(r.out, name+extension)
	if err := os.WriteFile(path, data, 0o666); err != nil || system != "linux" {
		return []string{path}, err
	}
	deb := filepath.Join(r.out, fmt.Sprintf("skillz_%s_%s.deb", r.version, arch))
	return []string{path, deb}, r.debian(deb, arch, files)
}

func goTool(env []string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, nil
}
