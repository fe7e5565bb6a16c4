package main

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	if s.queries = b.drawQueries(s.files, seed); len(s.rare) == 0 {
		s.rare = []query{{"absent", "zyxwvut"}}
	}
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

func (s *storeBench) ripgrep(faster float64, args ...string) peer {
	return peer{name: "rg", timer: s.timer(s.rg(args...)), faster: faster}
}

func (s *storeBench) rg(args ...string) command {
	return program(slices.Concat([]string{"rg", "-n", "--no-ignore"}, args, []string{s.root})...)
}

// script is what skillz.sh runs for one search.
func (s *storeBench) script(text string) command {
	return program("sh", "-c", `find "$1" -type f -iname "*$2*" >&2; grep -rInF --exclude-dir=.index -- "$2" "$1"`, "sh", s.root, text)
}

// agree checks that a peer finds the lines that skillz does.
func (s *storeBench) agree(ours command, peers ...command) {
	_, bodies, _ := strings.Cut(s.output(ours), "## bodies\n")
	want := slices.Sorted(strings.Lines(bodies))
	for _, peer := range peers {
		got := slices.Sorted(strings.Lines(s.output(peer)))
		if slices.Equal(got, want) {
			continue
		}
		i := 0
		for i < min(len(got), len(want))-1 && got[i] == want[i] {
			i++
		}
		fmt.Printf("DISAGREE: %q has %d lines and %q has %d, from %.120q and %.120q\n",
			ours.args[1:], len(want), peer.args, len(got), want[i:min(i+1, len(want))], got[i:min(i+1, len(got))])
		s.disagreed = true
	}
}

func (s *storeBench) search(row string, faster float64, ours, theirs []string, others ...peer) {
	if s.wants(row) {
		search := s.sk(append([]string{"search"}, ours...)...)
		s.agree(search, s.rg(theirs...))
		s.compare(row, s.runs, s.timer(search), append([]peer{s.ripgrep(faster, theirs...)}, others...)...)
	}
}

func (s *storeBench) selective(prefix string, faster float64) {
	for _, q := range s.rare {
		row := fmt.Sprintf("%s%s %s", prefix, "literal", q.text)
		var others []peer
		if prefix == "" && s.wants(row) {
			s.agree(s.sk("search", q.text), s.script(q.text))
			others = append(others, peer{name: "find+grep", timer: s.timer(s.script(q.text))})
		}
		if _, err := os.Stat(s.codesearchIndex()); err == nil && prefix != "" {
			others = append(others, peer{name: "csearch", timer: s.timer(s.codesearch("csearch", "-n", q.text))})
		}
		s.search(row, faster, []string{q.text}, []string{"-F", q.text}, others...)
		capitals := strings.ToUpper(q.text)
		s.search(prefix+"-i "+capitals, faster, []string{"-i", capitals}, []string{"-iF", capitals})
		regex := "(" + q.text + "|zyx[0-9]+).*[a-z]"
		s.search(prefix+"regex "+regex, faster, []string{"-E", regex}, []string{regex})
	}
}

func (s *storeBench) ranked(prefix string, faster float64) {
	scan := s.ripgrep(faster, "-F", s.rare[0].text)
	for _, q := range s.rare {
		s.compare(prefix+"ranked "+q.text, s.runs, s.timer(s.sk("search", "--rank", q.text)), scan)
	}
	for _, q := range s.questions {
		s.compare(prefix+"ranked "+q.language+" question", s.runs, s.timer(s.sk("search", "--rank", q.text)), scan)
	}
}

func (s *storeBench) dense() {
	rare := s.rare[0].text
	for _, text := range []string{s.common, "e", "qz"} {
		if text != "" {
			s.search("dense or short: "+text, 1, []string{text}, []string{"-F", text})
		}
	}
	const date = "[0-9]{4}-[0-9]{2}"
	s.search("no literal: regex "+date, 1, []string{"-E", date}, []string{date})
	s.search("--no-index "+rare, 1, []string{"--no-index", rare}, []string{"-F", rare})
	s.search("--no-index -i "+rare, 1, []string{"--no-index", "-i", rare}, []string{"-iF", rare})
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

func (s *storeBench) afterEdits() {
	rare, round := s.rare[0].text, 0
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
