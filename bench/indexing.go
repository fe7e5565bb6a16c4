package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
)

func (s *storeBench) codesearchIndex() string { return filepath.Join(s.scratch, "csearchindex") }

func (s *storeBench) codesearch(args ...string) command {
	return command{args: args, env: []string{"CSEARCHINDEX=" + s.codesearchIndex()}}
}

func (s *storeBench) indexing() {
	var peers []peer
	if installed("cindex") {
		// cindex passes over names that start with a dot, as the root's does.
		folders, _ := filepath.Glob(filepath.Join(s.root, "[^.]*"))
		peers = append(peers, peer{name: "cindex", timer: s.timer(s.codesearch(append([]string{"cindex", "-reset"}, folders...)...)), within: 6})
	}
	s.compare("reindex --full", max(1, s.runs/5), s.timer(s.sk("reindex", "--full")), peers...)
	peak := s.peakMemory(s.sk("reindex", "--full"))
	index, err := os.Stat(filepath.Join(s.root, ".index", "index.db"))
	if s.check(err); s.err != nil {
		return
	}
	ratio := float64(index.Size()) / float64(s.bytes)
	fmt.Printf("index %.1f MB, %.2fx the text%s; built in %.0f MB of memory%s\n",
		float64(index.Size())/1e6, ratio, verdict(ratio <= 2.3, 2.3), peak, verdict(peak < 400, 400))
	s.compare("reindex, nothing changed", s.runs, s.timer(s.sk("reindex")), s.ripgrep(2, "-F", "zyxwvut"))
}

// peakMemory returns the most megabytes that a command held. It asks GNU time,
// because a child's own count starts from that of the process that forked it.
func (s *storeBench) peakMemory(c command) float64 {
	report := filepath.Join(s.scratch, "memory")
	c.args = append([]string{"time", "-f", "%M", "-o", report}, c.args...)
	s.run(c, io.Discard)
	var kibibytes float64
	_, err := fmt.Sscan(readHead(report), &kibibytes)
	s.check(err)
	return kibibytes * 1024 / 1e6
}

func (s *storeBench) listing() {
	find := peer{name: "find -printf", timer: s.timer(program("find", s.root, "-type", "f", "-printf", `%s %t %p\n`))}
	s.compare("ls", s.runs, s.timer(s.sk("ls")), find)
	s.compare("status", s.runs, s.timer(s.sk("status")), find)
	s.compare("sql", s.runs, s.timer(s.sk("sql", "SELECT count(*) FROM files")), find)
}
