package main

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// storeBench times the commands on a scratch copy of a store.
type storeBench struct {
	*bench
	root   string
	files  []string
	bytes  int64
	copies int
	queries
}

func (b *bench) store(source string, copies, overwrites int, seed uint64) {
	s := &storeBench{bench: b, root: filepath.Join(b.project, ".skillz"), copies: copies}
	if s.copyFrom(source); len(s.files) == 0 {
		b.check(fmt.Errorf("%s has no files", source))
		return
	}
	fmt.Printf("%d files, %.1f MB; medians of %d runs\n", len(s.files), float64(s.bytes)/1e6, b.runs)
	b.compare("floor: skillz --version", 10*b.runs, b.timer(b.sk("--version")),
		peer{name: "empty Go program", timer: b.timer(program(b.empty)), within: 3})
	s.indexing()
	s.queries = b.drawQueries(s.files, seed)
	s.selective("", 3)
	s.ranked("", 2.5)
	s.dense()
	s.watched()
	s.afterEdits()
	s.listing()
	if overwrites > 0 {
		s.churn(overwrites)
	}
}

func (s *storeBench) copyFrom(source string) {
	s.check(fs.WalkDir(os.DirFS(source), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != "." && strings.HasPrefix(entry.Name(), ".") && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		content, err := os.ReadFile(filepath.Join(source, path))
		for i := range s.copies {
			target := filepath.Join(s.root, path)
			if i > 0 {
				target = filepath.Join(filepath.Dir(target), fmt.Sprint(i, "-", entry.Name()))
			}
			s.write(target, string(content))
			s.files, s.bytes = append(s.files, target), s.bytes+int64(len(content))
		}
		return err
	}))
	s.run(program("sync"), io.Discard)
}

func (s *storeBench) watched() {
	watch := s.prepare(s.sk("watch"))
	stderr, err := watch.StderrPipe()
	if s.check(err); s.err != nil {
		return
	}
	if s.check(watch.Start()); s.err != nil {
		return
	}
	defer watch.Wait()                       //nolint:errcheck // It is told to end.
	defer watch.Process.Signal(os.Interrupt) //nolint:errcheck // It may have ended.
	for messages := bufio.NewScanner(stderr); !strings.Contains(messages.Text(), "watching"); {
		if !messages.Scan() {
			return
		}
		fmt.Println(messages.Text())
	}
	awaitIdle(watch.Process.Pid)
	faster := 20.0
	if s.copies >= 10 {
		faster = 100
	}
	s.selective("watched ", faster)
	s.ranked("watched ", 10)
	s.mcp()
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", watch.Process.Pid))
	for line := range strings.Lines(string(status)) {
		if fields := strings.Fields(line); fields[0] == "VmRSS:" || fields[0] == "VmHWM:" {
			fmt.Println("watcher's memory", strings.Join(fields, " "))
		}
	}
}

// awaitIdle waits out the merging with which a watcher follows a build.
func awaitIdle(pid int) {
	for before, now := "", "?"; now != before; time.Sleep(2 * time.Second) {
		before, now = now, readHead(fmt.Sprintf("/proc/%d/io", pid))
	}
}

func (s *storeBench) afterEdits() {
	rare, round := s.rare, 0
	fileType := strings.Split(filepath.ToSlash(s.files[len(s.files)/2][len(s.root)+1:]), "/")[0]
	search := s.sk("search", rare)
	search.before = func() {
		round++
		s.run(s.sk("save", fileType, fmt.Sprint("bench-", round), "text"), io.Discard)
	}
	s.compare("right after a save", s.runs, s.timer(search), s.ripgrep(2, "-F", rare))
	search.before = func() {
		s.run(s.sk("reindex"), io.Discard)
		for i := range 100 {
			file, err := os.OpenFile(s.files[(i*len(s.files)/100+round)%len(s.files)], os.O_WRONLY|os.O_APPEND, 0)
			if s.check(err); err == nil {
				_, err = fmt.Fprintln(file, "\nan edit")
				s.check(err)
				s.check(file.Close())
			}
		}
		round++
	}
	s.compare("right after 100 outside edits", s.runs, s.timer(search), s.ripgrep(2, "-F", rare))
	s.run(s.sk("reindex"), io.Discard)
	s.saving(fileType)
}

func (s *storeBench) saving(fileType string) {
	small := []string{"SKILLZ_DIR=" + filepath.Join(s.scratch, "small")}
	for i := range 100 {
		s.write(filepath.Join(s.scratch, "small", fileType, fmt.Sprint(i)), readHead(s.files[i%len(s.files)]))
	}
	s.run(command{args: []string{s.skillz, "reindex"}, env: small}, io.Discard)
	round := 0
	save := func(env []string) timer {
		return func() time.Duration {
			round++
			c := s.sk("save", fileType, fmt.Sprint("saved-", round), "Cut the release on Friday, after the pool leak is fixed.")
			c.env = env
			return s.timer(c)()
		}
	}
	floor := s.floor(1.5)
	s.compare("save", 5*s.runs, save(nil),
		peer{name: "floor + durable write", timer: func() time.Duration { return floor.timer() + s.durableWrite() }, within: 3},
		peer{name: "in 100 files", timer: save(small), within: 1.5})
	s.run(s.sk("save", fileType, "saved", "text"), io.Discard)
	s.compare("get", 10*s.runs, s.timer(s.sk("get", fileType, "saved")), floor)
}

func (s *storeBench) durableWrite() time.Duration {
	start, path := time.Now(), filepath.Join(s.scratch, "small", "bare")
	s.check(os.WriteFile(path+".new", []byte("text"), 0o666))
	for _, name := range []string{path + ".new", filepath.Dir(path)} {
		file, err := os.Open(name)
		if s.check(err); err == nil {
			s.check(file.Sync())
			s.check(file.Close())
		}
		if name != filepath.Dir(path) {
			s.check(os.Rename(name, path))
		}
	}
	return time.Since(start)
}
