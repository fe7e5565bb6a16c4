package install

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"skillz/internal/fault"
)

// source is a folder or a clone that holds skills.
type source struct {
	// address is what to record: an absolute path, or a URL without its secrets.
	address, dir string
	ref, commit  string
}

// isGit tells a git URL, or a bare repository, from a folder.
func isGit(address string) bool {
	if exists(address) {
		return exists(filepath.Join(address, "HEAD")) && exists(filepath.Join(address, "objects"))
	}
	host, _, hasColon := strings.Cut(address, ":")
	return hasColon && len(host) > 1 && !strings.ContainsAny(host, `/\`) // C:\ is a drive.
}

// fromPage reads the address of a folder's page on GitHub, which is how skills
// are passed around, as a repository, a ref and a choice of skills.
func (r Request) fromPage() Request {
	page, err := url.Parse(r.Source)
	if err != nil || page.Host != "github.com" {
		return r
	}
	parts := strings.SplitN(strings.Trim(page.Path, "/"), "/", 4) // Owner, repository, view, and ref with folder.
	if len(parts) < 4 || parts[2] != "tree" && parts[2] != "blob" {
		return r
	}
	// Only --ref can tell where a branch with a slash in its name ends.
	ref, folder, _ := strings.Cut(parts[3], "/")
	if rest, ok := strings.CutPrefix(parts[3]+"/", r.Ref+"/"); ok {
		folder = rest
	}
	if parts[2] == "blob" {
		folder = path.Dir(path.Clean(folder))
	}
	repository := url.URL{Scheme: page.Scheme, User: page.User, Host: page.Host, Path: path.Join(parts[:2]...)}
	r.Source, r.Ref = repository.String(), cmp.Or(r.Ref, ref)
	if len(r.Only) == 0 {
		r.Only = []string{path.Clean(folder)}
	}
	return r
}

// fetch makes a source readable: a folder as it is, a repository by cloning it into the stage.
func (f Folder) fetch(ctx context.Context, s *stage, address, ref string, git bool) (source, error) {
	from := source{address: address, dir: address, ref: ref}
	if !git {
		info, err := os.Stat(address)
		if os.IsNotExist(err) {
			return from, fault.Hintf(fault.Missf("%s not found", address), "give a folder or a full git URL")
		}
		if err == nil && !info.IsDir() {
			err = fault.Usagef("%s is not a folder; give the skill's folder", address)
		}
		return from, err
	}
	from.address = withoutSecrets(address)
	var err error
	if from.dir, err = os.MkdirTemp(s.work, "clone"); err != nil {
		return from, err
	}
	if from.commit, err = f.clone(ctx, from.dir, address, cmp.Or(ref, "HEAD")); err != nil {
		return from, fmt.Errorf("fetch %s: %s", from.address, strings.ReplaceAll(err.Error(), address, from.address))
	}
	return from, nil
}

// clone checks out ref, which may be a branch, a tag or a commit, and returns the commit.
func (f Folder) clone(ctx context.Context, dir, address, ref string) (string, error) {
	if _, err := f.git(ctx, dir, "init", "--quiet", "--template="); err != nil {
		return "", err
	}
	target := "FETCH_HEAD"
	if _, err := f.git(ctx, dir, "fetch", "--quiet", "--depth=1", "--", address, ref); err != nil {
		if strings.Trim(ref, "0123456789abcdef") != "" {
			return "", err
		}
		// A server cannot be asked for an abbreviated commit.
		if _, err := f.git(ctx, dir, "fetch", "--quiet", "--", address, "+refs/*:refs/source/*"); err != nil {
			return "", err
		}
		target = ref
	}
	if _, err := f.git(ctx, dir, "checkout", "--quiet", target+"^{commit}", "--"); err != nil {
		return "", err
	}
	return f.git(ctx, dir, "rev-parse", "HEAD")
}

func (f Folder) git(ctx context.Context, dir string, args ...string) (string, error) {
	// A recorded source may have come with a clone, so it must not be able to name a command.
	settings := []string{"-c", "protocol.ext.allow=never", "-c", "core.autocrlf=false", "-c", "core.hooksPath=" + os.DevNull,
		"-c", "maintenance.auto=false", "-c", "gc.auto=0"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	// Within a git hook, these would turn git on the user's own repository.
	cmd.Env = slices.DeleteFunc(slices.Clone(f.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
	})
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		reason, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(reason, err.Error()))
	}
	return strings.TrimSpace(string(out)), nil
}

// withoutSecrets drops a URL's token or password, since the record may be committed.
func withoutSecrets(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return address
	}
	if parsed.User = url.User(parsed.User.Username()); parsed.Scheme != "ssh" {
		parsed.User = nil
	}
	return parsed.String()
}

// repositoryName is the last word of a git URL.
func repositoryName(address string) string {
	address = strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(address), "/"), "/.git")
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(address, ":", "/")), ".git")
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}
